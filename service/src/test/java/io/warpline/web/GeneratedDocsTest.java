package io.warpline.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.onnx.OperatorTable;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.problem.Code;
import io.warpline.web.http.ProblemDocument;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the contract, the manual and the Python client to the code. With {@code -Drenew}, it rewrites their generated parts. */
class GeneratedDocsTest {
    private static final Path CONTRACT = Path.of("../openapi/warpline.yaml");
    private static final Path OPS = Path.of("../docs/reference/ops.md");
    private static final Path PYTHON = Path.of("../clients/python/src/warpline/_ops.py");
    private static final Path ERRORS = Path.of("../docs/reference/errors.md");

    @BeforeAll
    static void needsTheSourceTree() {
        assumeTrue(Files.exists(Path.of("../pom.xml")), "the source tree is not here");
    }

    @Test
    void theContractHasEveryOp() throws IOException {
        holdBetween(CONTRACT, "  # Generated from the catalogue.\n", "", GeneratedDocs.paths(Catalogue.ops()));
    }

    @Test
    void theManualHasEveryOp() throws IOException {
        holdBetween(
                OPS,
                "<!-- Generated from the catalogue. -->\n",
                "<!-- End of the generated table. -->",
                "\n" + GeneratedDocs.table(Catalogue.ops()) + "\n");
    }

    @Test
    void theManualHasEveryOnnxOperator() throws IOException {
        holdBetween(
                Path.of("../docs/reference/onnx.md"),
                "<!-- Generated from the importers. -->\n",
                "<!-- End of the generated table. -->",
                "\n" + OperatorTable.markdown() + "\n");
    }

    @Test
    void thePythonClientHasEveryOp() throws IOException {
        holdBetween(PYTHON, "    # Generated from the catalogue.\n", "", GeneratedPython.methods(Catalogue.ops()));
    }

    @Test
    void theManualHasEveryCodeWithItsStatus() throws IOException {
        String manual = Files.readString(ERRORS);
        assertThat(Code.values())
                .filteredOn(code ->
                        !manual.contains("| %d | `%s` |".formatted(ProblemDocument.status(code), code.wireName())))
                .as("codes that %s lacks", ERRORS)
                .isEmpty();
    }

    private static void holdBetween(Path file, String opening, String closing, String generated) throws IOException {
        String text = Files.readString(file);
        assertThat(text).contains(opening);
        String current = text.substring(0, text.indexOf(opening))
                + opening
                + generated
                + text.substring(text.lastIndexOf(closing));
        if (System.getProperty("renew") != null) {
            Files.writeString(file, current);
        }
        assertThat(Files.readString(file).equals(current))
                .withFailMessage("%s is stale; run: mvn -q -pl service test -Dtest=GeneratedDocsTest -Drenew", file)
                .isTrue();
    }
}

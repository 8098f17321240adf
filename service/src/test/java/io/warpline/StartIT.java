package io.warpline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.web.Client;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts the jar with arguments, or on a host, that it must refuse or put up with. */
class StartIT {
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String JAR =
            Path.of("target/warpline.jar").toAbsolutePath().toString();

    private record Ended(int code, String output) {}

    @TempDir
    Path folder;

    /** Runs a command to its end. A service that starts after all is stopped, and gives the code 124. */
    private Ended run(List<String> command, String... arguments) throws Exception {
        Process process = new ProcessBuilder(Stream.of(List.of("timeout", "90"), command, List.of(arguments))
                        .flatMap(List::stream)
                        .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Ended(process.waitFor(), output);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            bakup copy,                 2, bakup is neither a command nor a setting
            -Dwarpline.lanes=2,         2, -Dwarpline.lanes is neither
            --warpline.data-dir other,  2, write it as --warpline.data-dir=VALUE
            --warpline.require-gpu,     2, has no value
            --help,                     0, starts the service
            -h,                         0, starts the service
            backup copy --help,         0, starts the service
            """)
    void aMistypedCommandPrintsTheUsageAndStartsNothing(String arguments, int code, String says) throws Exception {
        Ended ended = run(List.of(JAVA, "-jar", JAR), arguments.split(" "));

        assertThat(ended.output()).contains("Usage: warpline", says);
        assertThat(ended.code()).isEqualTo(code);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void theVersionIsPrintedAndNothingStarts() throws Exception {
        Ended ended = run(List.of(JAVA, "-jar", JAR), "--version");

        assertThat(ended.output()).containsPattern("(?m)^warpline \\d+\\.\\d+\\.\\d+");
        assertThat(ended.code()).isZero();
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            warpline.auth.keys.a: "s3cret-0123456789    | malformed at line 1
            warpline.auth.keys.a: s3cret                | under 16 characters
            server.ssl.key-store: missing.p12           | missing.p12
            """)
    void aStartThatFailsSaysWhyInAFewLines(String settings, String why) throws Exception {
        Files.writeString(folder.resolve("application.yaml"), settings);

        Ended ended = run(List.of(JAVA, "-XX:TieredStopAtLevel=1", "-jar", JAR), "--server.port=0");

        assertThat(ended.output()).contains("warpline: ", why).doesNotContain("s3cret", "\tat ");
        assertThat(ended.output().lines()).hasSizeLessThanOrEqualTo(6);
        assertThat(ended.code()).isOne();
    }

    @Test
    void aMisspeltVariableStopsTheStartWithNoStackTrace() throws Exception {
        Ended ended = run(List.of("env", "WARPLINE_AUTH_KEY_SEARCH=s3cret-0123456789", JAVA, "-jar", JAR));

        assertThat(ended.output())
                .contains("The nearest one is WARPLINE_AUTH_KEYS_SEARCH")
                .doesNotContain("s3cret", "\tat ");
        assertThat(ended.code()).isOne();
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ro", "noexec", "size=512k"})
    void anUnusableTemporaryFolderIsNamedInOneLine(String mountOption) throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("temporary"));
        String script = "mount -t tmpfs -o " + mountOption + " none temporary && exec \"$@\"";
        List<String> mounted = List.of("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh");
        Ended trial = run(mounted, "true");
        assumeTrue(trial.code() == 0, "a file system cannot be mounted here: " + trial.output());

        Ended ended = run(mounted, JAVA, "-Djava.io.tmpdir=" + temporary, "-jar", JAR);

        assertThat(ended.output().lines().filter(line -> !line.startsWith("Picked up JAVA_TOOL_OPTIONS")))
                .singleElement()
                .asString()
                .contains("java.io.tmpdir", temporary.toString());
        assertThat(ended.code()).isOne();
    }

    @Test
    void messagesHaveAsciiDigitsWhateverTheHostsLanguage() throws Exception {
        try (ServiceProcess service = ServiceProcess.start(folder, "-Duser.language=ar", "-Duser.country=EG")) {
            Client client = new Client(() -> service.url().getPort());

            assertThat(client.post("/v1/ops/sum", "{'x': [1, 2], 'axis': 7}")
                            .expect(422)
                            .text())
                    .contains("7")
                    .isASCII();
            assertThat(service.output()).doesNotContainPattern("[\\p{Nd}&&[^0-9]]");
        }
    }
}

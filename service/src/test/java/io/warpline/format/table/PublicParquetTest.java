package io.warpline.format.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.tensor.HostTensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The files of apache/parquet-testing, against what pyarrow reads from them. */
@EnabledIfEnvironmentVariable(
        named = "WARPLINE_FIXTURES",
        matches = ".+",
        disabledReason = "WARPLINE_FIXTURES is not set")
class PublicParquetTest {
    @TestFactory
    Stream<DynamicTest> everyFileGivesItsValues() {
        Path folder = Path.of(System.getenv("WARPLINE_FIXTURES"), "parquet");
        return JsonMapper.shared().readTree(folder.resolve("expected.json")).properties().stream()
                .map(file -> dynamicTest(file.getKey(), () -> check(folder.resolve(file.getKey()), file.getValue())));
    }

    private static void check(Path file, JsonNode expected) throws IOException {
        var matrix = (HostTensor) TableFixture.read(Files.readAllBytes(file), "columns=" + expected.get("columns"))
                .operand();
        double[] sums = new double[expected.get("columns").size()];
        assertThat(matrix.shape().toArray())
                .containsExactly(expected.get("rows").asLong(), sums.length);
        long nans = 0;
        for (int i = 0; i < matrix.shape().size(); i++) {
            double value = matrix.get(i).asDouble();
            nans += Double.isNaN(value) ? 1 : 0;
            sums[i % sums.length] += Double.isNaN(value) ? 0 : value;
        }
        assertThat(nans).isEqualTo(expected.get("nans").asLong());
        // NumPy adds in another order.
        assertThat(sums)
                .containsExactly(
                        expected.get("sums")
                                .valueStream()
                                .mapToDouble(JsonNode::asDouble)
                                .toArray(),
                        within(1e-9));
    }
}

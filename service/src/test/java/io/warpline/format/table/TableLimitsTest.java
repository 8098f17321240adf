package io.warpline.format.table;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Decoder;
import io.warpline.format.io.Limits;
import io.warpline.memory.HostMemory;
import io.warpline.problem.Code;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What tables may take. Each file of zeros has under a kilobyte, and gives a matrix of 800,000 bytes. */
class TableLimitsTest {
    private static byte[] file(String name) throws IOException {
        return Files.readAllBytes(Path.of("src/test/resources/tables", name));
    }

    private static Decoder decoder(long bodySize, HostAllocator memory) {
        return new Decoder(new Limits(bodySize, 1 << 16, 1 << 16, 8), memory);
    }

    @ParameterizedTest
    @ValueSource(strings = {"zeros.parquet", "zeros-in-a-run.parquet", "zeros.arrow"})
    void aFileThatInflatesPastTheLimitIsRefusedBeforeItTakesMemory(String name) throws IOException {
        byte[] file = file(name);
        HostAllocator onlyTheFile = bytes -> {
            assertThat(bytes).isLessThanOrEqualTo(file.length);
            return MEMORY.allocate(bytes);
        };
        assertRefused(
                Code.TOO_LARGE,
                "warpline.limits.body-size",
                () -> TableFixture.read(decoder(500_000, onlyTheFile), file, "", Map.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"zeros.parquet", "zeros-in-a-run.parquet", "zeros.arrow"})
    void theTablesOfOneRequestShareTheLimit(String name) throws IOException {
        byte[] file = file(name);
        Decoder request = decoder(1_000_000, MEMORY);
        TableFixture.read(request, file, "", Map.of());
        assertRefused(
                Code.TOO_LARGE, "warpline.limits.body-size", () -> TableFixture.read(request, file, "", Map.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"zeros.parquet", "zeros.arrow"})
    void onlyTheMatrixStaysInHostMemory(String name) throws IOException {
        byte[] file = file(name);
        HostMemory roomy = new HostMemory(64 << 20);
        try (HostMemory.Scope scope = roomy.openScope()) {
            TableFixture.read(decoder(1 << 20, scope), file, "", Map.of());
            assertThat(roomy.usedBytes()).isEqualTo(800_000);
        }
        try (HostMemory.Scope scope = new HostMemory(700_000).openScope()) {
            assertRefused(
                    Code.TOO_LARGE,
                    "host memory",
                    () -> TableFixture.read(decoder(1 << 20, scope), file, "", Map.of()));
        }
    }

    @Test
    void theNumbersOfATextTableCountAgainstHostMemory() {
        byte[] file = "0.5,0.5\n".repeat(300_000).getBytes(UTF_8);
        try (HostMemory.Scope scope = new HostMemory(2L * file.length).openScope()) {
            assertRefused(
                    Code.TOO_LARGE,
                    "host memory",
                    () -> TableFixture.read(decoder(1 << 30, scope), file, "", Map.of()));
        }
    }
}

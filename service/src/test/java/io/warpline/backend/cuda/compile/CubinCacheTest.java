package io.warpline.backend.cuda.compile;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.driver.CudaVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CubinCacheTest {
    private static final byte[] CUBIN = {1, 2, 3, 4, 5};

    @TempDir
    Path folder;

    private int compiles;

    @Test
    void aRestartCompilesNothingAgain() {
        fetch(new CubinCache(folder), "add");
        fetch(new CubinCache(folder), "add");
        assertThat(compiles).isOne();
    }

    @Test
    void aDamagedFileIsCompiledAgainAndMended() throws IOException {
        CubinCache cache = new CubinCache(folder);
        fetch(cache, "add");
        Path file = files().getFirst();
        byte[] intact = Files.readAllBytes(file);
        byte[] flipped = intact.clone();
        flipped[flipped.length - 1] ^= 1;
        for (byte[] damaged : List.of(flipped, Arrays.copyOf(intact, intact.length - 1), new byte[0])) {
            Files.write(file, damaged);
            fetch(cache, "add");
            assertThat(file).hasBinaryContent(intact);
        }
        assertThat(compiles).isEqualTo(4);
    }

    @Test
    void aFolderThatCannotBeWrittenCostsOnlyCompiles() throws IOException {
        CubinCache cache =
                new CubinCache(Files.createFile(folder.resolve("file")).resolve("kernels"));
        fetch(cache, "add");
        fetch(cache, "add");
        assertThat(compiles).isEqualTo(2);
    }

    @Test
    void theFolderIsBounded() throws IOException {
        CubinCache cache = new CubinCache(folder, 3);
        List.of("a", "b", "c", "d", "e").forEach(name -> fetch(cache, name));
        assertThat(files()).hasSize(3);
    }

    @Test
    void theKeyCoversAllThatShapesACubin() {
        CudaVersion hopper = new CudaVersion(9, 0);
        CudaVersion nvrtc = new CudaVersion(13, 0);
        KernelVariant variant = new KernelVariant("gather", "gather", Defines.NONE, 256);
        assertThat(List.of(
                        KernelSource.of(variant, hopper).identity(nvrtc),
                        KernelSource.of(variant, hopper).identity(new CudaVersion(12, 9)),
                        KernelSource.of(variant, new CudaVersion(8, 0)).identity(nvrtc),
                        KernelSource.of(new KernelVariant("gather", "gather", Defines.NONE, 128), hopper)
                                .identity(nvrtc),
                        KernelSource.of(
                                        new KernelVariant("gather", "gather", new Defines(Map.of("RANK", 2)), 256),
                                        hopper)
                                .identity(nvrtc)))
                .doesNotHaveDuplicates()
                .allMatch(identity -> identity.contains("struct bf16"), "holds a header that another header includes");
    }

    private void fetch(CubinCache cache, String identity) {
        byte[] cubin = cache.get(identity, () -> {
            compiles++;
            return CUBIN.clone();
        });
        assertThat(cubin).isEqualTo(CUBIN);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}

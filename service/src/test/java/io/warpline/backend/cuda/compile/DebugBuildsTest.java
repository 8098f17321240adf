package io.warpline.backend.cuda.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.driver.CudaVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebugBuildsTest {
    private static final KernelSource SOURCE =
            KernelSource.of(new KernelVariant("lab", "branching", Defines.NONE, 256), new CudaVersion(9, 0));

    @ParameterizedTest
    @CsvSource({"-lineinfo, false", "-G, true"})
    void theLineTableNamesTheFilesThatAreKept(String option, boolean hasVariables, @TempDir Path temporary)
            throws IOException {
        Path root = temporary.resolve("my kernels");
        byte[] cubin = new DebugBuilds(root, option).of(SOURCE, TestNvrtc.openOrSkip());

        Path folder;
        try (Stream<Path> folders = Files.list(root)) {
            folder = folders.findAny().orElseThrow();
        }
        assertThat(folder.getFileName().toString()).startsWith("branching-");
        assertThat(folder.resolve("lab/branching.cu")).hasContent(SOURCE.text());
        assertThat(folder.resolve("branching.cubin")).hasBinaryContent(cubin);
        assertThat(folder.resolve("options.txt")).content().contains("sm_90a", option);
        assertThat(folder.resolve("branching.ptx"))
                .content()
                .contains(
                        folder.resolve("lab/branching.cu").toString(),
                        folder.resolve("lab/churn.cuh").toString());
        String sections = new String(cubin, ISO_8859_1);
        assertThat(sections).contains(".debug_line");
        assertThat(sections.contains(".debug_info")).isEqualTo(hasVariables);
    }
}

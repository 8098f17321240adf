package io.warpline.backend.cuda.compile;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Libraries;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.driver.Unavailable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which NVRTC serves which GPU, with the real libraries. It needs no GPU. */
class CompilerTest {
    private static final CudaVersion DRIVER = new CudaVersion(13, 0);
    private static final CudaVersion FUTURE_GPU = new CudaVersion(20, 0);
    private static final KernelVariant VARIANT = new KernelVariant("hello", "thread_map", Defines.NONE, 1024);

    @Test
    void eachGpuGetsTheFirstNvrtcThatKnowsIt() {
        assumeTrue(TestNvrtc.version12().isPresent(), "needs CUDA 12's NVRTC in WARPLINE_CUDA_LIBRARY_PATH");
        List<Nvrtc> installed = Nvrtc.openAll(new Libraries(TestNvrtc.libraryPath()), DRIVER);
        assumeTrue(installed.getFirst().version().major() == 13, "needs CUDA 13's NVRTC ahead of CUDA 12's");

        Compiler volta = Compiler.choose(installed, new CudaVersion(7, 0), DRIVER);

        assertThat(volta.nvrtc().version().major()).isEqualTo(12);
        assertThat(volta.source(VARIANT).compile(volta.nvrtc()).cubin()).isNotEmpty();
        assertThat(Compiler.choose(installed, new CudaVersion(9, 0), DRIVER).nvrtc())
                .isSameAs(installed.getFirst());
    }

    @Test
    void aGpuThatIsNewerThanNvrtcGetsPtx() {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        Compiler compiler = Compiler.choose(List.of(nvrtc), FUTURE_GPU, nvrtc.version());

        assertThat(new String(compiler.source(VARIANT).compile(nvrtc).image(), US_ASCII))
                .contains(".entry thread_map")
                .endsWith("\0");
    }

    @Test
    void ptxIsNotOfferedToADriverThatIsOlderThanNvrtc() {
        List<Nvrtc> installed = List.of(TestNvrtc.openOrSkip());

        assertThatThrownBy(() -> Compiler.choose(installed, FUTURE_GPU, new CudaVersion(11, 8)))
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("20.0");
    }

    @Test
    void pascalIsRefusedWithTheOldestCardThatServes() {
        assertThatThrownBy(() -> Compiler.choose(List.of(), new CudaVersion(6, 1), DRIVER))
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("6.1, and Warpline needs 7.0 (Volta) or later");
    }
}

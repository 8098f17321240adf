package io.warpline.backend.cuda.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.cuda.worker.child.Reply;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelSignature;
import io.warpline.primitive.user.LaunchOptions;
import io.warpline.problem.Code;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the service refuses on cards that the stand-in driver is not, and what it refuses to take from a worker. */
class RefusalsTest {
    private static GpuLimits turing(boolean isExclusive, boolean isUnderMps) {
        return new GpuLimits("Tesla T4", 40, 1024, 65536, false, isExclusive, isUnderMps);
    }

    private static LaunchOptions launch(int cluster, int sharedBytes) {
        return new LaunchOptions(Dim3.of(2), Dim3.of(32), Dim3.of(cluster), sharedBytes, null, null);
    }

    @Test
    void aCardThatCannotIsolateAWorkerSaysWhy() {
        assertThatThrownBy(() -> turing(true, false).check(launch(1, 0))).hasMessageContaining("EXCLUSIVE_PROCESS");
        assertThatThrownBy(() -> turing(false, true).check(launch(1, 0))).hasMessageContaining("MPS");
        Reply late = new Reply.Failed("cuDevicePrimaryCtxRetain", 46, "CUDA_ERROR_DEVICE_UNAVAILABLE", "", "");
        assertThat(Failures.ofSetUp(late).detail()).contains("EXCLUSIVE_PROCESS");
    }

    @Test
    void anOlderCardHasNoClusters() {
        assertThatThrownBy(() -> turing(false, false).check(launch(2, 0)))
                .hasMessageContaining("compute capability 9.0");
    }

    @Test
    void staticAndDynamicSharedMemoryCountTogether() {
        CompiledKernel kernel =
                new CompiledKernel(new KernelSignature("k", List.of()), "sm_75", "k", new byte[8], "", "", 8, 1024, 0);
        turing(false, false).check(launch(1, 64512), kernel);
        assertThatThrownBy(() -> turing(false, false).check(launch(1, 64513), kernel))
                .hasMessageContaining("64512 or less");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "68656c6c6f",
                "000000467fffffff",
                "00000046ffffffff",
                "000000520000000900000000",
                "0000004600000005"
            })
    void aMalformedReplyIsNotRead(String hex) {
        var stream = new DataInputStream(new ByteArrayInputStream(HexFormat.of().parseHex(hex)));
        assertThatIOException().isThrownBy(() -> Reply.readFrom(stream));
    }

    @Test
    void aWorkersTextStaysOneShortLineAndNeverLosesTheDevice() {
        var problem = Failures.ofLaunch(new Reply.Failed("call", 719, "two\nlines" + "x".repeat(100_000), "", ""));
        assertThat(problem.code()).isEqualTo(Code.KERNEL_FAILED);
        assertThat(problem.detail()).hasLineCount(1).hasSizeLessThan(1200);
    }
}

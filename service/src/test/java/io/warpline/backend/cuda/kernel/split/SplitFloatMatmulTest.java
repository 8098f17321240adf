package io.warpline.backend.cuda.kernel.split;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static io.warpline.backend.cuda.kernel.Primitives.matmul;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.B_HAS_INFINITIES;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.MANY_FAIL;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.REFUSED;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.SOME_MAY_FAIL;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.TF32_OVERFLOWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.Kernels;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.RecordingLauncher;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The way that a split float32 product takes, for each thing that the device may report. It needs no GPU. */
class SplitFloatMatmulTest {
    private static final Matmul LARGE = matmul(DType.FLOAT32, 4096, 4096, 4096);
    private static final CudaKernel AUTO = Kernels.select(LARGE, Hints.NONE, H100);
    private static final int WIDE = SOME_MAY_FAIL | MANY_FAIL;
    private static final int EVEN = 2;
    private static final int UNEVEN = 30;

    private final RecordingLauncher lane = new RecordingLauncher();

    @Test
    void theProductIsQueuedBeforeTheFindingsAreRead() {
        assertThat(run(AUTO)).isEqualTo("split_f16");
        assertThat(lane.events)
                .containsExactly(
                        "zero",
                        "f16_peaks",
                        "f16_split_strided",
                        "f16_split_contiguous",
                        "f16_survey",
                        "mark",
                        "split_f16",
                        "read");
    }

    @Test
    void aFewFailuresAreRepairedOneByOneAndInfinitiesComeLast() {
        assertThat(run(AUTO, SOME_MAY_FAIL | B_HAS_INFINITIES, 500)).isEqualTo("split_f16");
        assertThat(launches()).endsWith("split_f16", "f16_repair", "add_infinities");
    }

    @Test
    void failuresThatTheSampleMissedAreRepairedFromTf32Parts() {
        assertThat(run(AUTO, SOME_MAY_FAIL, 1_000_000)).isEqualTo("split_f16");
        assertThat(launches()).endsWith("f16_repair", "tf32_split", "tf32_split", "split_tf32");
    }

    @Test
    void unevenOperandsAreBalancedAndTriedAgain() {
        assertThat(run(AUTO, WIDE, UNEVEN, 0)).isEqualTo("split_f16");
        assertThat(launches())
                .endsWith(
                        "balance_shifts",
                        "f16_peaks",
                        "f16_split_strided",
                        "f16_split_contiguous",
                        "f16_survey",
                        "split_f16");
    }

    @Test
    void tf32PartsServeWhatBalancingCannotMend() {
        assertThat(run(AUTO, WIDE, EVEN)).isEqualTo("split_tf32");
        assertThat(launches()).endsWith("balance_shifts", "tf32_split", "tf32_split", "split_tf32");

        assertThat(run(AUTO, WIDE, UNEVEN, WIDE)).isEqualTo("split_tf32");
        assertThat(launches()).endsWith("split_f16", "tf32_split", "tf32_split", "split_tf32");
    }

    @Test
    void aSmallProductOfWideValuesTriesNothingThatCostsMoreThanItCouldGain() {
        assertThat(run(Kernels.select(matmul(DType.FLOAT32, 1088, 1088, 1088), Hints.NONE, H100), WIDE))
                .isEqualTo("cublas");
        assertThat(launches()).doesNotContain("balance_peaks");
    }

    @Test
    void autoHandsRefusedValuesToSgemm() {
        assertThat(run(AUTO, REFUSED)).isEqualTo("cublas");
        assertThat(lane.events).endsWith("read", "gemm");
    }

    @Test
    void withoutCublasAutoHandsOverToOurOwnKernel() {
        Target bare = new Target(H100.computeCapability(), 132, H100.maxSharedBytes(), 2, false);

        assertThat(run(Kernels.select(LARGE, Hints.NONE, bare), REFUSED)).isEqualTo("register_tiled");
    }

    @Test
    void byNameFloat16PartsServeWideValuesToo() {
        assertThat(run(named("split_f16"), WIDE, EVEN, WIDE, 1_000_000)).isEqualTo("split_f16");
        assertThat(launches()).endsWith("split_f16", "f16_repair", "tf32_split", "tf32_split", "split_tf32");
    }

    @Test
    void byNameRefusedValuesAreAnError() {
        assertRefused(named("split_f16"), REFUSED);
        assertRefused(named("split_tf32"), TF32_OVERFLOWS);
        assertThat(lane.events).doesNotContain("gemm", "split_tf32");
    }

    private void assertRefused(CudaKernel kernel, int findings) {
        assertThatThrownBy(() -> run(kernel, findings))
                .isInstanceOfSatisfying(
                        Problem.class, it -> assertThat(it.code()).isEqualTo(Code.KERNEL_REFUSED));
    }

    private static CudaKernel named(String name) {
        return Kernels.select(LARGE, new Hints(name, null), H100);
    }

    /** Runs a kernel whose reads from the device give these values, and names the kernel that did the work. */
    private String run(CudaKernel kernel, Integer... reads) {
        lane.events.clear();
        lane.reads.addAll(List.of(reads));
        CudaKernel ran = kernel.run(lane, lane);

        assertThat(lane.reads).isEmpty();
        assertThat(kernel.variants().stream().map(KernelVariant::name)).containsAll(launches());
        return ran.name();
    }

    private List<String> launches() {
        Set<String> others = Set.of("zero", "mark", "read", "checkpoint", "gemm");
        return lane.events.stream().filter(event -> !others.contains(event)).toList();
    }
}

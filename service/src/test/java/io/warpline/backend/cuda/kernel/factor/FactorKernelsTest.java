package io.warpline.backend.cuda.kernel.factor;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static io.warpline.backend.cuda.kernel.Primitives.T4;
import static io.warpline.backend.cuda.kernel.Primitives.factor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.kernel.Kernels;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.RecordingLauncher;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Factor;
import io.warpline.primitive.Factor.Kind;
import io.warpline.primitive.Hints;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FactorKernelsTest {
    private static final Hints BATCHED = new Hints(BatchedFactor.NAME, null);

    @ParameterizedTest
    @EnumSource
    void manySmallMatricesTakeOneLaunch(Kind kind) {
        for (long n : new long[] {1, 3, 16, 33, 64}) {
            CudaKernel kernel = Kernels.select(factor(kind, DType.FLOAT32, 5000, n), Hints.NONE, H100);
            assertThat(RecordingLauncher.of(kernel).events)
                    .singleElement()
                    .asString()
                    .startsWith("batched_");
            assertThat(kernel.workspaceBytes()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBatchPastSharedMemoryStaysBatchedAndItsWorkspaceIsBounded(Kind kind) {
        CudaKernel few = Kernels.select(factor(kind, DType.FLOAT64, 1000, 250), Hints.NONE, H100);
        CudaKernel many = Kernels.select(factor(kind, DType.FLOAT64, 100_000, 250), Hints.NONE, H100);
        assertThat(few.name()).isEqualTo(BatchedFactor.NAME);
        assertThat(many.workspaceBytes()).isPositive().isEqualTo(few.workspaceBytes());
    }

    @ParameterizedTest
    @EnumSource
    void aLoneLargeMatrixGoesToCusolver(Kind kind) {
        assertThat(Kernels.select(factor(kind, DType.FLOAT64, 1, 500), Hints.NONE, H100)
                        .name())
                .isEqualTo(CusolverFactor.NAME);
        assertThatThrownBy(() -> Kernels.select(factor(kind, DType.FLOAT64, 1, 1025), BATCHED, H100))
                .hasFieldOrPropertyWithValue("code", Code.KERNEL_REFUSED);
    }

    @Test
    void aCardWithSlowFloat64CanStopAsSoon() {
        Factor work = factor(Kind.EIGH, DType.FLOAT64, 1_000_000, 32);
        RecordingLauncher fast = RecordingLauncher.of(Kernels.select(work, Hints.NONE, H100));
        RecordingLauncher slow = RecordingLauncher.of(Kernels.select(work, Hints.NONE, T4));
        assertThat(slow.blocks).isEqualTo(fast.blocks).isEqualTo(1_000_000);
        assertThat(Collections.frequency(slow.events, "checkpoint"))
                .isGreaterThan(50 * Collections.frequency(fast.events, "checkpoint"));
    }

    @ParameterizedTest
    @EnumSource
    void everySizeFitsTheCardsSharedMemory(Kind kind) {
        for (long n = 1; BatchedFactor.serves(factor(kind, DType.FLOAT64, 9, n)); n++) {
            for (Target card : List.of(H100, T4)) {
                KernelVariant variant = Kernels.select(factor(kind, DType.FLOAT64, 9, n), BATCHED, card)
                        .variants()
                        .getFirst();
                assertThat(variant.dynamicSharedBytes()).isLessThanOrEqualTo(card.maxSharedBytes());
            }
        }
    }

    /** The architectures and the types take the variants in turn, which keeps the test short. */
    @TestFactory
    Stream<DynamicTest> everyKernelCompilesCleanly() {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        List<CudaVersion> architectures =
                List.of(new CudaVersion(9, 0), new CudaVersion(7, 5), new CudaVersion(8, 0), new CudaVersion(10, 0));
        List<DType> types = List.of(DType.FLOAT64, DType.FLOAT32, DType.FLOAT16, DType.FLOAT64, DType.BFLOAT16);
        List<KernelVariant> variants = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (long n : new long[] {16, 100, 300, 2000}) {
                Factor work = factor(kind, types.get(variants.size() % types.size()), 1000, n);
                variants.addAll(Kernels.select(work, Hints.NONE, H100).variants());
            }
        }
        return IntStream.range(0, variants.size()).mapToObj(i -> {
            KernelVariant variant = variants.get(i);
            CudaVersion on = architectures.get((i + i / 4) % architectures.size());
            return dynamicTest(
                    variant.name() + " for " + on + ": " + variant.header().summary(),
                    () -> TestNvrtc.assertCompilesCleanly(nvrtc, variant, on));
        });
    }
}

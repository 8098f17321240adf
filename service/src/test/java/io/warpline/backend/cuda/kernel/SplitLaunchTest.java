package io.warpline.backend.cuda.kernel;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static io.warpline.backend.cuda.kernel.Primitives.dense;
import static io.warpline.backend.cuda.kernel.Primitives.matmul;
import static io.warpline.backend.cuda.kernel.Primitives.permuted;
import static io.warpline.backend.cuda.kernel.RecordingLauncher.addressOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.compile.Program;
import io.warpline.backend.cuda.compile.Source;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import io.warpline.primitive.View;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What the split kernels launch, held against the parameters that their sources declare. It needs no GPU. */
class SplitLaunchTest {
    private static final Map<Long, String> BUFFERS =
            Map.of(addressOf(0), "out", addressOf(1), "a", addressOf(2), "b", addressOf(99), "work");
    private static final Matmul LARGE = matmul(DType.FLOAT32, 4096, 4096, 4096);
    private static final Hints F16 = new Hints("split_f16", null);
    private static final Hints I8 = new Hints("split_i8", null);

    private final RecordingLauncher lane = new RecordingLauncher();

    /** 3 x 256 padded rows and 384 padded columns, each with a record of 32 bytes and 256 padded values. */
    @Test
    void aFloatProductSplitsBothOperandsThenMultipliesAndMends() {
        SplitF16Matmul kernel = (SplitF16Matmul) Kernels.select(awkward(DType.FLOAT32, DType.FLOAT32), F16, H100);

        assertThat(kernel.workspaceBytes()).isEqualTo(1024 + (768 + 384) * (32 + 256 * 4));
        assertThat(describe(kernel.splitPasses(lane))).isEqualToNormalizingWhitespace("""
                f16_peaks [18, 1, 1] [32, 8, 1]
                    values=b+0 matrix_stride=0 k_stride=257 matrices=1 lines=257 k=200
                    records=work+1024 first_record=768
                f16_split_strided [18, 1, 1] [256, 1, 1]
                    values=b+0 matrix_stride=0 k_stride=257 matrices=1 lines=257 k=200
                    panels=work+824320 records=work+1024 first_record=768 verdict=work+0 list_capacity=136
                f16_split_contiguous [49, 1, 1] [32, 8, 1]
                    values=a+4 matrix_stride=26390 line_stride=203 matrices=3 lines=130 k=200
                    panels=work+37888 records=work+1024 first_record=0 verdict=work+0 list_capacity=136
                """);
        assertThat(describe(kernel.productPasses(lane))).isEqualToNormalizingWhitespace("""
                split_f16 [18, 1, 1] [384, 1, 1]
                    a_panels=work+37888 a_matrices=3 b_panels=work+824320 b_matrices=1
                    out=out+0 matrices=3 m=130 n=257 k=200 alpha=-2.0 beta=5.0
                    records=work+1024 first_b_record=768 verdict=work+0
                f16_mend [16, 4, 1] [256, 1, 1]
                    a=a+4 a_matrix_stride=26390 a_line_stride=203 a_k_stride=1 a_matrices=3
                    b=b+0 b_matrix_stride=0 b_line_stride=1 b_k_stride=257 b_matrices=1
                    out=out+0 matrices=3 m=130 n=257 alpha=-2.0
                    records=work+1024 first_b_record=768 verdict=work+0
                """);
    }

    @Test
    void anIntegerProductSplitsBothOperandsThenMultiplies() {
        SplitI8Matmul kernel = (SplitI8Matmul) Kernels.select(awkward(DType.INT16, DType.INT32), I8, H100);

        assertThat(kernel.workspaceBytes()).isEqualTo(1024 + (768 + 512) * 256 * 2);
        assertThat(describe(kernel.passes(lane))).isEqualToNormalizingWhitespace("""
                i8_digits [30, 1, 1] [256, 1, 1]
                    values=a+2 matrix_stride=26390 line_stride=203 k_stride=1 matrices=3 lines=130 k=200
                    panels=work+1024 tile_lines=128 width=work+0
                i8_digits [18, 1, 1] [256, 1, 1]
                    values=b+0 matrix_stride=0 line_stride=1 k_stride=257 matrices=1 lines=257 k=200
                    panels=work+394240 tile_lines=256 width=work+4
                split_i8 [12, 1, 1] [384, 1, 1]
                    a_panels=work+1024 a_matrices=3 b_panels=work+394240 b_matrices=1
                    out=out+0 matrices=3 m=130 n=257 k=200 alpha=-2 beta=5 planes=2 widths=work+0
                """);
    }

    @Test
    void transposedOperandsSwapTheirSplitPasses() {
        View a = permuted(dense(1, DType.FLOAT32, 1, 100_000, 5), 0, 2, 1);
        View b = permuted(dense(2, DType.FLOAT32, 1, 7, 100_000), 0, 2, 1);
        SplitF16Matmul kernel = (SplitF16Matmul) Kernels.select(matmul(a, b, DType.FLOAT32), F16, H100);
        List<Launch> split = kernel.splitPasses(lane);

        assertThat(describe(split))
                .contains(
                        "f16_split_contiguous [7, 1, 1] [1024, 1, 1] values=b+0 matrix_stride=0 line_stride=100000",
                        "f16_split_strided [782, 1, 1] [256, 1, 1] values=a+0 matrix_stride=0 k_stride=5");
        assertThat(kernel.programs())
                .containsAll(split.stream().map(Launch::program).toList());
    }

    @Test
    void blocksPairUpOnlyWhereRowsOfTilesDo() {
        Target oddCard = new Target(H100.computeCapability(), 15, H100.maxSharedBytes(), 2, true);
        HopperLoop even = new HopperLoop("split_f16", LARGE, oddCard, 128, 64);
        HopperLoop odd = new HopperLoop("split_f16", matmul(DType.FLOAT32, 4097, 4096, 64), oddCard, 128, 64);

        assertThat(even.program().variant().summary()).isEqualTo("CLUSTER=2");
        assertThat(even.geometry().grid()).isEqualTo(Dim3.of(14));
        assertThat(odd.program().variant().summary()).isEqualTo("CLUSTER=1");
        assertThat(odd.geometry().grid()).isEqualTo(Dim3.of(15));
    }

    @Test
    void theProductIsQueuedBeforeTheVerdictIsRead() {
        CudaKernel kernel = Kernels.select(LARGE, Hints.NONE, H100);

        assertThat(kernel.run(lane, lane)).isSameAs(kernel);
        assertThat(lane.events)
                .containsExactly(
                        "zero",
                        "f16_peaks",
                        "f16_split_strided",
                        "f16_split_contiguous",
                        "mark",
                        "split_f16",
                        "f16_mend",
                        "read");
        // The verdict, the list of lines to mend, and a record for each of the 8,192 lines.
        assertThat(lane.zeroed).containsExactly(lane.workspace().slice(0, 3072 + 8192 * 32));
    }

    @Test
    void autoHandsRefusedValuesToSgemm() {
        CudaKernel kernel = Kernels.select(LARGE, Hints.NONE, H100);
        lane.verdict = 1;

        assertThat(kernel.run(lane, lane).name()).isEqualTo("cublas");
        assertThat(lane.events).endsWith("read", "gemm");
    }

    @Test
    void withoutCublasAutoHandsOverToAKernelThatItHasLoaded() {
        Target bare = new Target(H100.computeCapability(), 132, H100.maxSharedBytes(), 2, false);
        CudaKernel kernel = Kernels.select(LARGE, Hints.NONE, bare);
        lane.verdict = 1;
        CudaKernel ran = kernel.run(lane, lane);

        assertThat(ran.name()).isEqualTo("register_tiled");
        assertThat(kernel.programs()).containsAll(ran.programs());
    }

    @Test
    void byNameRefusedValuesAreAnError() {
        CudaKernel kernel = Kernels.select(LARGE, F16, H100);
        lane.verdict = 1;

        assertThatThrownBy(() -> kernel.run(lane, lane))
                .isInstanceOfSatisfying(
                        Problem.class, it -> assertThat(it.code()).isEqualTo(Code.KERNEL_REFUSED));
        assertThat(lane.events).doesNotContain("gemm");
    }

    @Test
    void everyVariantCompilesWithNoSpill() {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        List<Program> programs = new ArrayList<>();
        for (long m : new long[] {128, 256}) {
            programs.addAll(
                    Kernels.select(matmul(DType.FLOAT32, m, 64, 64), F16, H100).programs());
            for (DType type : List.of(DType.INT8, DType.UINT8, DType.INT16, DType.INT32)) {
                Matmul product = matmul(dense(1, type, 1, m, 64), dense(2, type, 1, 64, 64), DType.INT32);
                programs.addAll(Kernels.select(product, I8, H100).programs());
            }
        }
        assertThat(programs.stream().distinct())
                .hasSize(12)
                .allSatisfy(it -> TestNvrtc.assertCompilesCleanly(nvrtc, it, H100.computeCapability()));
    }

    /** The assembler makes each wgmma wait for the last if it cannot follow the accumulators, and only remarks on it. */
    @Test
    void theTensorCoreProductsStayAsynchronous() {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        for (String name : List.of("split_f16", "split_i8")) {
            Source source = Source.of(new HopperLoop(name, LARGE, H100, 128, 64).program(), H100.computeCapability());
            assertThat(source.compile(nvrtc, "--ptxas-options=-v", "--no-cache").log())
                    .contains("entry function")
                    .doesNotContain("Performance Loss");
        }
    }

    /** -2 a b + 5 out, where a is three matrices cut out of wider ones, and b is broadcast. */
    private static Matmul awkward(DType type, DType result) {
        View wide = dense(1, type, 3, 130, 203);
        View single = dense(2, type, 1, 200, 257);
        return new Matmul(
                wide.with(wide.layout().slice(2, 1, 200, 1)),
                single.with(single.layout().broadcast(Shape.of(3, 200, 257))),
                Scalar.of(result, -2),
                Scalar.of(result, 5),
                Matmul.Precision.DEFAULT,
                dense(0, result, 3, 130, 257));
    }

    /** Each launch's grid and block, and its arguments under the names that the kernel's source gives them. */
    private static String describe(List<Launch> launches) {
        StringJoiner words = new StringJoiner(" ");
        for (Launch launch : launches) {
            words.add(launch.program().name() + " " + launch.grid().toList() + " "
                    + launch.block().toList());
            Matcher signature = Pattern.compile(launch.program().name() + "\\(\\n([^)]*)\\)")
                    .matcher(Source.of(launch.program(), H100.computeCapability())
                            .text());
            assertThat(signature.find()).isTrue();
            List<String> parameters = List.of(signature.group(1).split(",", -1));
            assertThat(launch.arguments()).hasSameSizeAs(parameters);
            for (int i = 0; i < parameters.size(); i++) {
                words.add(describe(parameters.get(i).strip(), launch.arguments().get(i)));
            }
        }
        return words.toString();
    }

    private static String describe(String parameter, Number argument) {
        boolean pointer = parameter.contains("*");
        Class<?> narrow = parameter.startsWith("float") ? Float.class : Integer.class;
        assertThat(argument).as(parameter).isInstanceOf(pointer || parameter.startsWith("long") ? Long.class : narrow);
        long offset = argument.longValue() % addressOf(0);
        return parameter.substring(parameter.lastIndexOf(' ') + 1) + "="
                + (pointer ? BUFFERS.get(argument.longValue() - offset) + "+" + offset : argument);
    }
}

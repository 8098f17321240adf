package io.warpline.backend.cuda.kernel;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.RecordingLauncher;
import io.warpline.plan.Graph;
import io.warpline.plan.Graphs;
import io.warpline.primitive.Elementwise;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.tensor.DType;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Complex ops are compositions of real primitives. A GPU must have a kernel for each of those. */
class ComplexKernelsTest {
    private static final String UNARY = """
        real imag conj abs sign sqrt reciprocal square round isnan isinf isfinite exp exp2 expm1 log log2 log10 log1p
        sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sum mean prod var std norm any all cumsum cumprod
        sort argsort unique nonzero transpose\
        """;
    private static final String BINARY = "add multiply divide pow equal dot matmul";

    /** With {@code -DeveryFormula}, all of them are compiled, which takes minutes. */
    private static final boolean EVERY_FORMULA = Boolean.getBoolean("everyFormula");

    @Test
    void everyCallHasKernels() {
        for (DType type : List.of(DType.COMPLEX64, DType.COMPLEX128)) {
            for (int n : new int[] {1, 3, 4096}) {
                calls().flatMap(call -> lower(call, type, n).stream())
                        .forEach(primitive -> assertThat(RecordingLauncher.of(select(primitive)).events)
                                .isNotEmpty());
            }
        }
    }

    /** The longest formula of each kind of function. */
    @TestFactory
    Stream<DynamicTest> theirFormulasCompile() {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        Stream<Primitive> formulas = EVERY_FORMULA
                ? calls().flatMap(call ->
                        Stream.of(DType.COMPLEX64, DType.COMPLEX128).flatMap(type -> lower(call, type, 3).stream()))
                : Stream.concat(unary("sqrt exp log1p tanh acos atanh"), binary("divide"))
                        .map(ComplexKernelsTest::longest);
        return formulas.filter(Elementwise.class::isInstance)
                .flatMap(primitive -> select(primitive).variants().stream())
                .distinct()
                .map(variant -> dynamicTest(
                        variant.name() + ": " + variant.header().summary(),
                        () -> TestNvrtc.assertCompilesCleanly(nvrtc, variant, new CudaVersion(9, 0))));
    }

    private static Primitive longest(String call) {
        return lower(call, DType.COMPLEX128, 3).stream()
                .max(Comparator.comparingDouble(Primitive::formulaWork))
                .orElseThrow();
    }

    private static Stream<String> calls() {
        return Stream.concat(unary(UNARY), binary(BINARY));
    }

    private static Stream<String> unary(String ops) {
        return Stream.of(ops.split("\\s+")).map(op -> "'op': '" + op + "', 'x': 'z'");
    }

    private static Stream<String> binary(String ops) {
        return Stream.of(ops.split("\\s+")).map(op -> "'op': '" + op + "', 'a': 'z', 'b': 'w'");
    }

    /** The primitives of a call on the square matrices {@code z} and {@code w}, which a concat has put in memory. */
    private static List<Primitive> lower(String call, DType type, int n) {
        String matrix =
                "{'id': '%1$s0', 'op': 'eye', 'n': %2$d, 'dtype': '%3$s'}, {'id': '%1$s', 'op': 'concat', 'arrays': ['%1$s0']},";
        String steps = matrix.formatted("z", n, type) + matrix.formatted("w", n, type) + "{'id': 'y', " + call + "}";
        return Graphs.plan("{'steps': [" + steps + "]}").graph().instructions().stream()
                .map(Graph.Instruction::primitive)
                .toList();
    }

    private static CudaKernel select(Primitive primitive) {
        return Kernels.select(primitive, Hints.NONE, H100);
    }
}

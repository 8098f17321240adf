package io.warpline.backend.cuda.kernel;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.plan.Graph;
import io.warpline.plan.Graphs;
import io.warpline.plan.RowJobs;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.Rows;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The elementwise ops that are compositions, as a GPU gets them. {@link KernelCompilationTest} has each operator by
 * itself, on every type.
 */
class FunctionKernelsTest {
    private final Nvrtc nvrtc = TestNvrtc.openOrSkip();

    @ParameterizedTest
    @CsvSource({
        "float16, sign ceil trunc signbit isinf",
        "bfloat16, frexp",
        "float64, reciprocal square isfinite",
        "uint8, bitwise_invert sign prod"
    })
    void functionsOfOneOperand(String type, String ops) {
        StringBuilder steps = new StringBuilder();
        String last = "x";
        for (String op : ops.split(" ", -1)) {
            steps.append(", {'id': '%1$s', 'op': '%1$s', 'x': '%2$s'}".formatted(op, last));
            last = op;
        }
        assertCompiles(type, steps.toString());
    }

    @ParameterizedTest
    @CsvSource({"float16, logaddexp, 0.5", "bfloat16, ldexp, 300", "float16, nextafter, 0", "bool, bitwise_xor, true"})
    void functionsOfTwo(String type, String op, String number) {
        assertCompiles(type, ", {'id': 'y', 'op': '%s', 'a': 'x', 'b': %s}".formatted(op, number));
    }

    @ParameterizedTest
    @CsvSource({"FLOAT32, 50257", "FLOAT64, 4096", "INT64, 768"})
    void aProductAlongRowsThatAreFused(DType type, long length) {
        List<String> steps = List.of(
                "{'id': 'all', 'op': 'prod', 'x': 'x', 'axis': -1, 'keepdims': true}",
                "{'id': 'y', 'op': 'subtract', 'a': 'all', 'b': 'x'}");
        Primitive rows = RowJobs.kernels(type, 1000, length, steps)
                .getFirst()
                .instruction()
                .primitive();
        assertThat(rows).isInstanceOf(Rows.class);
        assertCompiles(rows);
    }

    private void assertCompiles(Primitive part) {
        for (KernelVariant variant : Kernels.select(part, Hints.NONE, H100).variants()) {
            TestNvrtc.assertCompilesCleanly(nvrtc, variant, new CudaVersion(9, 0));
        }
    }

    private void assertCompiles(String type, String steps) {
        String operand = "{'id': 'eye', 'op': 'eye', 'n': 512, 'dtype': '%s'}, {'id': 'x', 'op': 'sort', 'x': 'eye'}"
                .formatted(type);
        List<Primitive> parts = Graphs.plan("{'steps': [" + operand + steps + "]}").graph().instructions().stream()
                .filter(instruction -> Stream.of("eye", "x").noneMatch(instruction.stepIds()::contains))
                .map(Graph.Instruction::primitive)
                .toList();
        assertThat(parts).isNotEmpty();
        parts.forEach(this::assertCompiles);
    }
}

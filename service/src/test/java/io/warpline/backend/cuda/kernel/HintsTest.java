package io.warpline.backend.cuda.kernel;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static io.warpline.backend.cuda.kernel.Primitives.T4;
import static io.warpline.backend.cuda.kernel.Primitives.dense;
import static io.warpline.backend.cuda.kernel.Primitives.elementwise;
import static io.warpline.backend.cuda.kernel.Primitives.gather;
import static io.warpline.backend.cuda.kernel.Primitives.load;
import static io.warpline.backend.cuda.kernel.Primitives.matmul;
import static io.warpline.backend.cuda.kernel.Primitives.reduce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.Reduce.Fold;
import io.warpline.primitive.Rows;
import io.warpline.primitive.ThreadMap;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintsTest {
    @ParameterizedTest
    @CsvSource({
        "elementwise, elementwise, 33",
        "elementwise, elementwise_tiled, 512",
        "reduce, reduce_rows, 32",
        "reduce, reduce_columns, 1024",
        "gather, gather, 1",
        "float32, naive, 1000",
        "int32, tiled, 64",
        "int32, register_tiled, 256"
    })
    void aNamedKernelRunsWithTheBlockThatWasAskedFor(String kind, String name, int block) {
        CudaKernel kernel = Kernels.select(primitive(kind), new Hints(name, block), H100);
        assertThat(kernel.name())
                .isEqualTo(name)
                .isIn(Kernels.names(primitive(kind).getClass()));
        assertThat(kernel.geometry().orElseThrow().block()).isEqualTo(Dim3.of(block));
    }

    @ParameterizedTest
    @CsvSource({
        "elementwise, , 0, block, 1 to 1024",
        "elementwise, , 1025, block, 1 to 1024",
        "elementwise, cublas, , kernel, elementwise_tiled",
        "reduce, , 100, block, '32, 64, 128'",
        "float32, fastest, , kernel, register_tiled",
        "float32, cublas, 256, block, leave block out",
        "int32, cublas, , kernel, use auto",
        "int32, tiled, 128, block, '64, 256, 1024'",
        "int32, register_tiled, 512, block, use 256"
    })
    void whatCannotServeIsRefusedWithTheRemedy(String kind, String name, Integer block, String field, String remedy) {
        assertRefused(primitive(kind), new Hints(name, block), H100, field, remedy);
    }

    @Test
    void clustersNeedHopperAndAtMostEightBlocks() {
        assertThat(Kernels.select(threadMap(8), Hints.NONE, H100).name()).isEqualTo("thread_map");
        assertThat(Kernels.select(threadMap(1), Hints.NONE, T4).name()).isEqualTo("thread_map");
        assertRefused(threadMap(2), Hints.NONE, T4, "cluster", "this GPU has 7.5");
        assertRefused(threadMap(16), Hints.NONE, H100, "cluster", "at most 8");
    }

    @Test
    void everyKindOfPrimitiveHasItsListOfNames() {
        assertThat(Stream.of(Primitive.class, Rows.Stage.class)
                        .flatMap(it -> Stream.of(it.getPermittedSubclasses()))
                        .filter(Class::isRecord))
                .isNotEmpty()
                .allSatisfy(kind -> assertThat(Kernels.names(kind.asSubclass(Primitive.class)))
                        .doesNotHaveDuplicates());
    }

    private static void assertRefused(Primitive primitive, Hints hints, Target target, String field, String remedy) {
        assertThatThrownBy(() -> Kernels.select(primitive, hints, target))
                .isInstanceOfSatisfying(Problem.class, problem -> {
                    assertThat(problem.code()).isEqualTo(Code.KERNEL_REFUSED);
                    assertThat(problem.field()).isEqualTo(field);
                    assertThat(problem.detail()).contains(remedy);
                });
    }

    private static ThreadMap threadMap(int cluster) {
        return new ThreadMap(Dim3.of(16), Dim3.of(32), Dim3.of(cluster), dense(0, DType.INT64, 512, ThreadMap.COLUMNS));
    }

    private static Primitive primitive(String kind) {
        return switch (kind) {
            case "elementwise" -> elementwise(load(1, DType.FLOAT32, 100), 100);
            case "reduce" -> reduce(Fold.MAX, load(1, DType.FLOAT32, 100), 0);
            case "gather" -> gather(dense(1, DType.FLOAT32, 100), 0, 3);
            default -> matmul(DType.named(kind), 100, 100, 100);
        };
    }
}

package io.warpline.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.primitive.Rows;
import io.warpline.tensor.DType;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowFusionTest {
    private static final String MAX = "{'id': 'top', 'op': 'max', 'x': 'x', 'axis': 1, 'keepdims': true}";

    @Test
    void aChainAlongRowsIsOneLaunchThatStoresOnlyItsResult() {
        for (List<String> steps : List.of(RowJobs.SOFTMAX, RowJobs.NORMALIZE, RowJobs.LAYER_NORM)) {
            assertThat(RowJobs.kernels(DType.FLOAT32, 64, 100, steps))
                    .singleElement()
                    .satisfies(launch -> {
                        Rows rows = (Rows) launch.instruction().primitive();
                        assertThat(rows.outputs()).hasSize(1);
                        assertThat(launch.instruction().stepIds()).contains("y");
                    });
        }
    }

    @Test
    void smallWorkAmongTheStagesRunsFirst() {
        assertThat(kinds(
                        MAX,
                        "{'id': 'gain', 'op': 'add', 'a': 'g', 'b': 1}",
                        "{'id': 'shifted', 'op': 'subtract', 'a': 'x', 'b': 'top'}",
                        "{'id': 'y', 'op': 'multiply', 'a': 'shifted', 'b': 'gain'}"))
                .containsExactly("Elementwise", "Rows");
    }

    @Test
    void aValueThatCrossesRowsEndsTheChain() {
        assertThat(kinds(
                        "{'id': 'top', 'op': 'max', 'x': 'x', 'axis': 1}",
                        "{'id': 'y', 'op': 'subtract', 'a': 'x', 'b': 'top'}"))
                .containsExactly("Reduce", "Elementwise");
    }

    @Test
    void columnsAndChosenKernelsAreNotFused() {
        for (String option : List.of("'axis': 0", "'kernel': 'chunked_fold'")) {
            assertThat(kinds("{'id': 'y', 'op': 'softmax', 'x': 'x', " + option + "}"))
                    .containsExactly("Reduce", "Reduce", "Elementwise");
        }
    }

    @Test
    void rowsThatTheDeviceCannotHoldRunStageByStage() {
        assertThat(RowJobs.kernels(DType.FLOAT32, 2, 1 << 20, RowJobs.SOFTMAX)).hasSize(3);
    }

    private static List<String> kinds(String... steps) {
        return RowJobs.kernels(DType.FLOAT32, 64, 64, List.of(steps)).stream()
                .map(launch -> launch.instruction().primitive().getClass().getSimpleName())
                .toList();
    }
}

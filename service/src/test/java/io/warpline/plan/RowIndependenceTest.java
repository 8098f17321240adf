package io.warpline.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowIndependenceTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id': 'y', 'op': 'matmul', 'a': 'x', 'b': 'w'}",
                "{'id': 'y', 'op': 'matmul', 'a': 'cube', 'b': 'w'}",
                "{'id': 'y', 'op': 'matmul', 'a': 'cube', 'b': 'cube', 'transposeB': true}",
                "{'id': 'y', 'op': 'matmul', 'a': 'x', 'b': 'w', 'c': [1, 2, 3, 4]}",
                "{'id': 'p', 'op': 'matmul', 'a': 'w', 'b': 'x', 'transposeB': true}, {'id': 'y', 'op': 'transpose',"
                        + " 'x': 'p'}",
                "{'id': 'y', 'op': 'softmax', 'x': 'x'}",
                "{'id': 'y', 'op': 'layer_norm', 'x': 'cube', 'scale': [1, 2, 3, 4]}",
                "{'id': 'y', 'op': 'attention', 'queries': 'cube', 'keys': 'cube', 'values': 'cube', 'causal': true}",
                "{'id': 'y', 'op': 'conv', 'x': 'cube', 'w': [[[1, 2], [3, 4], [5, 6], [7, 8]]], 'padding': 1}",
                "{'id': 'y', 'op': 'conv', 'x': 'cube', 'w': [[[1], [2]], [[3], [4]]], 'groups': 2}",
                "{'id': 'y', 'op': 'conv', 'x': 'cube', 'w': [[[1]], [[2]], [[3]], [[4]]], 'groups': 4}",
                "{'id': 'y', 'op': 'conv_transpose', 'x': 'cube', 'w': [[[1]], [[2]], [[3]], [[4]]], 'stride': 2}",
                "{'id': 'y', 'op': 'max_pool', 'x': 'cube', 'window': 3, 'stride': 2, 'padding': 1}",
                "{'id': 'y', 'op': 'average_pool', 'x': 'cube', 'window': 3, 'padding': 1}",
                "{'id': 'y', 'op': 'multiply', 'a': 'x', 'b': 'scale'}",
                "{'id': 'y', 'op': 'mean', 'x': 'cube', 'axis': [1, 2]}",
                "{'id': 'y', 'op': 'argmax', 'x': 'cube', 'axis': 1}",
                "{'id': 'y', 'op': 'cumsum', 'x': 'cube', 'axis': 1}",
                "{'id': 'y', 'op': 'sort', 'x': 'cube', 'axis': 1}",
                "{'id': 'y', 'op': 'topk', 'x': 'x', 'k': 2}",
                "{'id': 'y', 'op': 'slice', 'x': 'x', 'axis': 1, 'start': 2, 'step': -1}",
                "{'id': 'y', 'op': 'concat', 'arrays': ['x', 'x'], 'axis': 1}",
                "{'id': 'y', 'op': 'take', 'x': 'w', 'indices': 'ids', 'axis': 0}",
                "{'id': 'y', 'op': 'take', 'x': 'x', 'indices': [3, 0], 'axis': 1}",
                "{'id': 'y', 'op': 'search', 'queries': 'x', 'corpus': 'w', 'k': 2}",
                "{'id': 'y', 'op': 'cumprod', 'x': 'x'}",
                "{'id': 'y', 'op': 'cummax', 'x': 'cube', 'axis': 1}",
                "{'id': 'y', 'op': 'searchsorted', 'x': [1, 2, 3], 'values': 'x'}",
                "{'id': 'y', 'op': 'slice_update', 'x': 'cube', 'values': 'scale', 'start': [0, 1], 'step': [1, 2,"
                        + " -3]}",
                "{'id': 'y', 'op': 'scatter', 'x': 'x', 'indices': [3, 0, 3, 1], 'values': 'x', 'axis': 1}",
                "{'id': 'y', 'op': 'scatter', 'x': 'x', 'indices': [3, 0, 3, 1], 'values': 'x', 'axis': 1, 'combine':"
                        + " 'max'}",
                "{'id': 'y', 'op': 'solve', 'a': 'cube', 'b': 'cube'}",
                "{'id': 'y', 'op': 'astype', 'x': 'x', 'dtype': 'int32'}",
                "{'id': 'y', 'op': 'exp', 'x': 'w'}",
                "{'id': 'r', 'op': 'random_normal', 'shape': 4, 'seed': 1}, {'id': 'y', 'op': 'add', 'a': 'x', 'b':"
                        + " 'r'}",
                """
                {'id': 'f', 'op': 'reshape', 'x': 'cube', 'shape': [-1, 2]}, {'id': 's', 'op': 'sum', 'x': 'f', 'axis': 1},
                {'id': 'y', 'op': 'reshape', 'x': 's', 'shape': [-1, 8]}\
                """,
                """
                {'id': 'y', 'op': 'loop', 'carry': {'v': 'x'}, 'maxIterations': 3, 'next': {'v': 'p'},
                 'steps': [{'id': 'p', 'op': 'matmul', 'a': 'v', 'b': 'w'}]}\
                """
            })
    void rowsStayApart(String steps) {
        assertThat(whyNot(steps)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id': 'y', 'op': 'sum', 'x': 'x'}",
                "{'id': 'y', 'op': 'softmax', 'x': 'x', 'axis': 0}",
                "{'id': 'y', 'op': 'cumsum', 'x': 'x', 'axis': 0}",
                "{'id': 'y', 'op': 'sort', 'x': 'x', 'axis': 0}",
                "{'id': 'y', 'op': 'matmul', 'a': 'x', 'b': 'x', 'transposeA': true}",
                "{'id': 'y', 'op': 'matmul', 'a': 'x', 'b': 'x', 'transposeB': true}",
                "{'id': 'y', 'op': 'slice', 'x': 'x', 'axis': 0, 'step': -1}",
                "{'id': 'y', 'op': 'slice', 'x': 'x', 'axis': 0, 'start': 1}",
                "{'id': 'y', 'op': 'slice', 'x': 'x', 'axis': 0, 'stop': 1}",
                "{'id': 'y', 'op': 'concat', 'arrays': ['x', 'x'], 'axis': 0}",
                "{'id': 'y', 'op': 'take', 'x': 'x', 'indices': 'ids', 'axis': 0}",
                "{'id': 'y', 'op': 'take', 'x': 'x', 'indices': 'ids', 'axis': 1}",
                "{'id': 'y', 'op': 'search', 'queries': 'x', 'corpus': 'x', 'k': 2}",
                "{'id': 'y', 'op': 'cumprod', 'x': 'x', 'axis': 0}",
                "{'id': 'y', 'op': 'cummin', 'x': 'x', 'axis': 0}",
                "{'id': 'y', 'op': 'nonzero', 'x': 'x'}",
                "{'id': 'y', 'op': 'nonzero', 'x': 'x', 'size': 1}",
                "{'id': 'y', 'op': 'unique', 'x': 'x'}",
                "{'id': 'y', 'op': 'slice_update', 'x': 'x', 'values': 0, 'stop': 1}",
                "{'id': 'y', 'op': 'slice_update', 'x': 'x', 'values': 0, 'step': 2}",
                "{'id': 'y', 'op': 'slice_update', 'x': 'x', 'values': 'x', 'step': -1}",
                "{'id': 'y', 'op': 'slice_update', 'x': 'x', 'values': 0, 'start': -5, 'stop': 3}",
                "{'id': 'y', 'op': 'slice_update', 'x': 'x', 'values': 0, 'start': 0, 'stop': -5, 'step': -1}",
                "{'id': 'y', 'op': 'scatter', 'x': 'x', 'indices': 0, 'values': 1, 'axis': 0}",
                "{'id': 'y', 'op': 'scatter', 'x': 'x', 'indices': 'ids', 'values': 1, 'axis': 1}",
                "{'id': 'y', 'op': 'scatter', 'x': 'w', 'indices': 'ids', 'values': 1, 'combine': 'add'}",
                "{'id': 'y', 'op': 'take_along_axis', 'x': 'ids', 'indices': 'ids', 'axis': 0}",
                "{'id': 'y', 'op': 'transpose', 'x': 'x'}",
                "{'id': 'y', 'op': 'reshape', 'x': 'x', 'shape': -1}",
                "{'id': 'y', 'op': 'add', 'a': 'x', 'b': 'w'}",
                "{'id': 'm', 'op': 'mean', 'x': 'x', 'axis': 0}, {'id': 'y', 'op': 'subtract', 'a': 'x', 'b': 'm'}",
                "{'id': 'f', 'op': 'slice', 'x': 'x', 'axis': 0, 'stop': 1}, {'id': 'y', 'op': 'add', 'a': 'x', 'b':"
                        + " 'f'}",
                "{'id': 't', 'op': 'transpose', 'x': 'x'}, {'id': 'y', 'op': 'reshape', 'x': 't', 'shape': [-1, 4]}",
                "{'id': 'r', 'op': 'reshape', 'x': 'x', 'shape': [4, -1]}, {'id': 'y', 'op': 'transpose', 'x': 'r'}",
                "{'id': 'r', 'op': 'random_normal', 'shape': 4}, {'id': 'y', 'op': 'add', 'a': 'x', 'b': 'r'}",
                """
                {'id': 'y', 'op': 'loop', 'carry': {'v': 'x'}, 'maxIterations': 3, 'next': {'v': 'p'}, 'until': 'done',
                 'steps': [{'id': 'p', 'op': 'exp', 'x': 'v'}, {'id': 'm', 'op': 'max', 'x': 'p'},
                           {'id': 'done', 'op': 'less', 'a': 9, 'b': 'm'}]}\
                """,
                """
                {'id': 'l', 'op': 'loop', 'carry': {'v': 'x', 'm': 'scale'}, 'maxIterations': 3, 'next': {'v': 'p', 'm': 's'},
                 'steps': [{'id': 'p', 'op': 'add', 'a': 'v', 'b': 'm'}, {'id': 's', 'op': 'max', 'x': 'v'}]},
                {'id': 'y', 'op': 'abs', 'x': 'l.v'}\
                """
            })
    void rowsMeetOrMove(String steps) {
        assertThat(whyNot(steps)).isPresent();
    }

    @Test
    void theReasonNamesTheStepWhereRowsFirstMeet() {
        assertThat(whyNot("{'id': 'm', 'op': 'max', 'x': 'x'}, {'id': 'y', 'op': 'divide', 'a': 'x', 'b': 'm'}"))
                .hasValueSatisfying(
                        reason -> assertThat(reason).startsWith("at the step m a row depends on other rows"));
    }

    private static Optional<String> whyNot(String steps) {
        return new Library().check("""
            {'parameters': {'x': {'dtype': 'float64', 'shape': ['n', 4]}, 'cube': {'dtype': 'float64', 'shape': ['n', 4, 4]},
                            'ids': {'dtype': 'int32', 'shape': ['n', 3]}, 'scale': {'dtype': 'float64', 'shape': []}},
             'inputs': {'w': [[1, 2, 3, 4], [5, 6, 7, 8], [9, 8, 7, 6], [5, 4, 3, 2]]}, 'steps': [%s]}\
            """.formatted(steps)).whyNotBatched();
    }
}

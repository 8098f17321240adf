package io.warpline.op;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The -1 that a search gives where it found no row is never taken for the last row. */
class SearchPaddingTest {
    private final Client client = Service.shared().client();

    /** Runs steps after the search {@code s}, whose indices are 1 and then k - 1 times -1. */
    private Reply afterSearch(int k, String steps) {
        return client.post("/v1/jobs", """
                {'inputs': {'x': [[1, 2], [3, 4], [5, 6]]},
                 'steps': [{'id': 's', 'op': 'search', 'queries': [1, 0], 'corpus': 'x', 'labels': [0, 1, 0],
                            'allow': [1], 'k': %d}, %s]}""".formatted(k, steps));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'op': 'reshape', 'x': 's.indices', 'shape': [3, 1]",
                "'op': 'slice', 'x': 's.indices', 'step': -1",
                "'op': 'astype', 'x': 's.indices', 'dtype': 'int32'",
                "'op': 'floor_divide', 'a': 's.indices', 'b': 2",
                "'op': 'concat', 'arrays': [[0], 's.indices']",
                "'op': 'take', 'x': 's.indices', 'indices': [2, 0]",
                "'op': 'take', 'x': {'dtype': 'int64', 'data': [2, 0, 1]}, 'indices': 's.indices', 'fill': -1"
            })
    void paddingIsRefusedAfterStepsThatPassItOn(String step) {
        afterSearch(
                        3,
                        "{'id': 'moved', " + step
                                + "}, {'id': 'y', 'op': 'take', 'x': 'x', 'indices': 'moved', 'axis': 0}")
                .problem(422, "invalid_data", "-1", "fill");
    }

    @Test
    void paddingNeedsAFill() {
        String take = "{'id': 'y', 'op': 'take', 'x': 'x', 'indices': 's.indices', 'axis': 0%s}";
        afterSearch(3, take.formatted("")).problem(422, "invalid_data", "fill");
        assertThat(afterSearch(3, take.formatted(", 'fill': 0")).output("y"))
                .isEqualTo("float64 [[3.0,4.0],[0.0,0.0],[0.0,0.0]]");
        assertThat(afterSearch(1, take.formatted("")).output("y")).isEqualTo("float64 [[3.0,4.0]]");
    }

    @Test
    void otherIndicesStillCountFromTheEnd() {
        assertThat(afterSearch(3, "{'id': 'y', 'op': 'take', 'x': 'x', 'indices': [-1], 'axis': 0}")
                        .output("y"))
                .isEqualTo("float64 [[5.0,6.0]]");
    }
}

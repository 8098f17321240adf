package io.warpline.plan;

import static io.warpline.plan.ProgramTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cpu.CpuDevices;
import io.warpline.plan.fusion.Fusion;
import io.warpline.problem.Code;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What loops are planned as, and which are refused. The conformance suite checks their values. */
class LoopTest {
    private static final String BODY = """
        'steps': [{'id': 'twice', 'op': 'add', 'a': 'v', 'b': 'v'}, {'id': 'total', 'op': 'sum', 'x': 'v'},
                  {'id': 'big', 'op': 'less', 'a': 9, 'b': 'v'}, {'id': 'done', 'op': 'less', 'a': 9, 'b': 'total'}]""";

    @Test
    void aNextValueIsComputedInPlaceAndNobodyCountsRoundsInVain() {
        assertThat(round("'carry': {'v': 'x'}, 'next': {'v': 'twice'}")).containsExactly("Elementwise [twice]");
    }

    @Test
    void aConditionCostsItsOwnKernelAndTheCounter() {
        assertThat(round("'carry': {'v': 'x'}, 'next': {'v': 'twice'}, 'until': 'done'"))
                .containsExactly("Reduce [total]", "Elementwise [twice]", "Elementwise [l]", "Elementwise [done]");
    }

    @Test
    void aSwapTakesThreeCopies() {
        assertThat(round("'carry': {'v': 'x', 'w': 'y'}, 'next': {'v': 'w', 'w': 'v'}"))
                .hasSize(3);
    }

    @Test
    void workFromOutsideIsNotRepeatedAndAnUnreadLoopIsDropped() {
        String exp = "{'id': 'e', 'op': 'exp', 'x': 'x'}";
        String loop = """
            {'id': 'l', 'op': 'loop', 'maxIterations': 9, 'carry': {'v': 'y'}, 'next': {'v': 's'},
             'steps': [{'id': 's', 'op': 'add', 'a': 'v', 'b': 'e'}]}""";
        assertThat(round(Graphs.steps(exp, loop))).containsExactly("Elementwise [s]");
        assertThat(Graphs.steps(exp, loop, "{'id': 'z', 'op': 'abs', 'x': 'x'}")
                        .graph()
                        .loops())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'carry': {'v': 'x'}, 'next': {'v': 'total'} | SHAPE_MISMATCH | next | v starts as float64 [2, 3], and its next value is float64 []
        'carry': {'v': 'x'}, 'next': {'v': 'big'} | INVALID_DTYPE | next | its next value is bool [2, 3]
        'carry': {'v': 'x'} | INVALID_ARGUMENT | next | next has no value for v
        'carry': {'v': 'x'}, 'next': {'v': 'v', 'u': 'v'} | INVALID_ARGUMENT | next | "u" is not carried
        'carry': {'v': 'x'}, 'next': {'v': 'thrice'} | UNKNOWN_NAME | next | "thrice" is not
        'carry': {'v': 'twice'}, 'next': {'v': 'v'} | UNKNOWN_NAME | carry | only if it is carried
        'carry': ['x'] | INVALID_ARGUMENT | carry | a JSON object
        'carry': {'iteration': 0} | INVALID_ARGUMENT | carry | the loop itself gives iteration
        'carry': {'converged': 0} | INVALID_ARGUMENT | carry | the loop itself gives converged
        'carry': {'v': 'x'}, 'next': {'v': 'v'}, 'until': 'big' | SHAPE_MISMATCH | until | big is bool [2, 3], and until takes one bool
        'carry': {'v': 'x'}, 'next': {'v': 'v'}, 'until': 'total' | INVALID_DTYPE | until | compare it
        'carry': {'v': 'x'}, 'next': {'v': 'v'}, 'while': 'done' | INVALID_ARGUMENT | while | there is no field "while"
        """)
    void aFaultNamesTheLoopAndItsField(String fields, Code code, String field, String detail) {
        assertRefused(() -> Graphs.steps(loop(fields)), code, "l", field, detail);
    }

    @Test
    void aFaultInTheBodyNamesItsOwnStep() {
        assertRefused(() -> Graphs.steps(loop("'carry': {}")), Code.UNKNOWN_NAME, "twice", "a", "\"v\" is not");
    }

    @Test
    void roundsAndDepthAreBounded() {
        String none = "{'id': 'l', 'op': 'loop', 'maxIterations': 0, %s}".formatted(BODY);
        assertRefused(() -> Graphs.steps(none), Code.INVALID_ARGUMENT, "l", "maxIterations", "1 or more");
        String around = "{'id': 'l', 'op': 'loop', 'maxIterations': 1, 'steps': [";
        String deep = around.repeat(17) + "{'id': 'y', 'op': 'abs', 'x': 'x'}" + "]}".repeat(17);
        assertRefused(() -> Graphs.steps(deep), Code.TOO_LARGE, "l", "steps", "the limit is 16");
    }

    private static String loop(String fields) {
        return "{'id': 'l', 'op': 'loop', 'maxIterations': 9, %s, %s}".formatted(fields, BODY);
    }

    private static List<String> round(String fields) {
        return round(Graphs.steps(loop(fields)));
    }

    private static List<String> round(Invocation job) {
        Graph fused = Fusion.apply(job.graph(), CpuDevices.open(1).getFirst());
        Graph.Loop loop = fused.loops().getFirst();
        return fused.instructions().subList(loop.first(), loop.end()).stream()
                .map(it -> it.primitive().getClass().getSimpleName() + " " + it.stepIds())
                .toList();
    }
}

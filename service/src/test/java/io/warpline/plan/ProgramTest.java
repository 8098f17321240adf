package io.warpline.plan;

import static io.warpline.plan.Library.MEMORY;
import static io.warpline.plan.Library.READER;
import static io.warpline.plan.Library.call;
import static io.warpline.plan.Library.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.warpline.format.json.JsonDocuments;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgramTest {
    private static final String ROWS = "'parameters': {'x': {'dtype': 'float32', 'shape': ['n', 2]}}";

    private final Library library = new Library();
    private final Program scaled = library.put("scaled", """
        {'parameters': {'x': {'dtype': 'float32', 'shape': ['n', 2]}, 'by': {'dtype': 'float32', 'shape': ['n', 1]}},
         'steps': [{'id': 'y', 'op': 'multiply', 'a': 'x', 'b': 'by'}]}""");

    @Test
    void formulasFuseAcrossACall() {
        Graph graph = plan(library.job("""
            {'steps': [{'id': 'a', 'op': 'exp', 'x': {'dtype': 'float32', 'data': [[1, 2]]}},
                       {'id': 'e', 'program': 'scaled', 'x': 'a', 'inputs': {'by': [[3]]}},
                       {'id': 's', 'op': 'sum', 'x': 'e.y'}]}"""));
        assertThat(graph.instructions())
                .singleElement()
                .satisfies(it -> assertThat(it.stepIds()).containsSubsequence("a", "e/y", "s"));
    }

    @Test
    void aDirectCallHasTheProgramsOwnNamesAndTypes() {
        JobSpec job = call(scaled, "{'x': [[1, 2]], 'by': [[3]]}");
        assertThat(job.outputs()).containsOnlyKeys("y");
        assertThat(job.label()).isEqualTo("scaled");
        Graph graph = plan(job);
        assertThat(graph.results().get(job.outputs().get("y")).dtype()).isEqualTo(DType.FLOAT32);
        assertThat(graph.instructions().getFirst().stepIds()).containsExactly("y");
        assertThat(graph.steps()).hasSize(job.stepCount());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'x': [[1, 2, 3]], 'by': [[1]] | SHAPE_MISMATCH | x | x is float32 [1, 3], and the program wants float32 [n, 2].
        'x': [1, 2], 'by': [[1]] | SHAPE_MISMATCH | x | x is float32 [2], and the program wants
        'x': [[1, 2]], 'by': [[1], [2]] | SHAPE_MISMATCH | by | wants float32 [n, 1], where n is 1, as in x.
        'x': {'dtype': 'int8', 'data': [[1, 2]]}, 'by': [[1]] | INVALID_DTYPE | x | x is int8 [1, 2], and the program wants
        'x': [[true, false]], 'by': [[1]] | INVALID_DTYPE | x | x is bool [1, 2]
        'x': [[1e300, 2]], 'by': [[1]] | INVALID_DATA | x | float32
        'x': [[1, 2]] | INVALID_ARGUMENT | by | by is missing; the program wants float32 [n, 1].
        'x': [[1, 2]], 'By': [[1]] | INVALID_ARGUMENT | By | there is no field "By"
        'x': [[1, 2]], 'inputs': {'x': [[1, 2]]} | INVALID_ARGUMENT | x | given twice
        'x': 'nothing', 'by': [[1]] | UNKNOWN_NAME | x | "nothing" is not
        """)
    void aBadArgumentIsNamedInACallAndInAStep(String arguments, Code code, String field, String detail) {
        assertRefused(() -> plan(call(scaled, "{" + arguments + "}")), code, "result", field, detail);
        assertRefused(
                () -> plan(library.job("{'steps': [{'id': 'e', 'program': 'scaled', " + arguments + "}]}")),
                code,
                "e",
                field,
                detail);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'op': 'matmul', 'a': 'x', 'b': [[1], [2], [3]] | SHAPE_MISMATCH | b | These shapes are for n = 12.
        'op': 'add', 'a': 'x', 'b': 'w' | UNKNOWN_NAME | b | "w" is not
        'program': 'none' | UNKNOWN_NAME | program | there is no program "none"
        'program': 'scaled', 'version': 2 | UNKNOWN_NAME | program | there is no version 2
        'program': 'checked', 'x': 'x' | INVALID_ARGUMENT | program | recursion
        'program': 'scaled', 'x': 'x', 'by': 'x' | SHAPE_MISMATCH | by | the program wants float32 [n, 1]
        """)
    void aProgramThatCannotRunIsRefusedWithItsStep(String step, Code code, String field, String detail) {
        assertRefused(
                () -> library.check("{%s, 'steps': [{'id': 's', %s}]}".formatted(ROWS, step)),
                code,
                "s",
                field,
                detail);
    }

    @Test
    void outputsKeepTheNamesOfFreeExtents() {
        var outputs = library.check("""
            {'parameters': {'a': {'dtype': 'float32', 'shape': ['n', 'k']}, 'b': {'dtype': 'float32', 'shape': ['k', 3]}},
             'steps': [{'id': 'p', 'op': 'matmul', 'a': 'a', 'b': 'b'}, {'id': 'flat', 'op': 'reshape', 'x': 'a', 'shape': -1},
                       {'id': 'best', 'op': 'topk', 'x': 'a', 'k': 100, 'axis': 0}],
             'outputs': ['p', 'flat', 'best.indices']}""").outputs();
        assertThat(outputs).hasToString("{p=float32 [n, 3], flat=float32 [flat_0], best.indices=int64 [100, k]}");
    }

    @Test
    void aFreeExtentThatOnlyOneSizeSuitsIsAccepted() {
        var outputs = library.check("""
            {'parameters': {'a': {'dtype': 'float32', 'shape': ['n', 'k']}}, 'inputs': {'w': [[1], [2], [3]]},
             'steps': [{'id': 'p', 'op': 'matmul', 'a': 'a', 'b': 'w'}]}""").outputs();
        assertThat(outputs).hasToString("{p=float32 [n, 1]}");
    }

    @Test
    void recursionThroughAnotherProgramIsRefused() {
        library.put("outer", "{%s, 'steps': [{'id': 'e', 'program': 'scaled', 'x': 'x', 'by': 'x'}]}".formatted(ROWS));
        assertRefused(
                () -> library.put(
                        "scaled", "{%s, 'steps': [{'id': 'o', 'program': 'outer', 'x': 'x'}]}".formatted(ROWS)),
                Code.INVALID_ARGUMENT,
                "o",
                "program",
                "leads back to scaled");
    }

    @Test
    void depthAndInlinedSizeAreBounded() {
        library.put("p0", "{'steps': [{'id': 'y', 'op': 'eye', 'n': 1}]}");
        for (int level = 1; level <= StepListReader.MAX_DEPTH; level++) {
            library.put("p" + level, calling("p" + (level - 1), 1));
        }
        assertRefused(() -> library.job(calling("p16", 1)), Code.TOO_LARGE, "s0", "program", "the limit is 16");

        library.put("wide", calling("p0", 500));
        assertRefused(() -> library.job(calling("wide", 21)), Code.TOO_LARGE, null, "steps", "the limit is 20000");
    }

    private static String calling(String program, int times) {
        return IntStream.range(0, times)
                .mapToObj(i -> "{'id': 's%d', 'program': '%s'}".formatted(i, program))
                .collect(Collectors.joining(",", "{'outputs': [], 'steps': [", "]}"));
    }

    @Test
    void aCalleeSeesStoredTensorsAndNotItsCallersNames() {
        library.put("shifted", "{%s, 'steps': [{'id': 'y', 'op': 'add', 'a': 'x', 'b': 'w'}]}".formatted(ROWS));
        JobSpec job = library.job("{'inputs': {'w': 1}, 'steps': [{'id': 'e', 'program': 'shifted', 'x': [[1, 2]]}]}");
        assertThat(Planner.storedNames(job)).containsExactly("w");
        assertRefused(() -> plan(job), Code.UNKNOWN_NAME, "y", "b", "\"w\" is not");
    }

    @Test
    void aWrittenJobKeepsItsCalleesVersion() {
        String document = "{'steps': [{'id': 'e', 'program': 'scaled', 'x': [[1, 2]], 'by': [[3]]}]}";
        JobWriter.Written written = JobWriter.write(library.job(document), MEMORY);
        JobWriter.Written sent = JobWriter.writeAsSent(library.job(document), MEMORY);
        library.put("scaled", SECOND_VERSION);

        assertThat(READER.readJob(fields(written), attached(written), library).callees())
                .containsExactly(scaled);
        assertThat(JobWriter.writeAsSent(library.job(document), MEMORY)
                        .document()
                        .mismatch(sent.document()))
                .isEqualTo(-1);
    }

    private static final String SECOND_VERSION = """
        {'parameters': {'x': {'dtype': 'int8', 'shape': [1, 2]}, 'by': {'dtype': 'int8', 'shape': [1, 1]}},
         'steps': [{'id': 'y', 'op': 'add', 'a': 'x', 'b': 'by'}]}""";

    @Test
    void aProgramWithOddNamesIsReadBackAsItWasWritten() {
        Program program = library.put("odd", """
            {'parameters': {'in/put:0': {'dtype': 'float32', 'shape': ['n', 2]}, 'id': {'dtype': 'bool', 'shape': []}},
             'steps': [{'id': 'l', 'op': 'loop', 'carry': {'_0': 'in/put:0'}, 'maxIterations': 3, 'until': 'id', 'next': {'_0': 'y'},
                        'steps': [{'id': 'y', 'op': 'add', 'a': '_0', 'b': {'dtype': 'float32', 'data': [1, 2]}}]}],
             'outputs': {'out/put:0': 'l._0'}}""");
        JobWriter.Written written = JobWriter.write(program, MEMORY);
        Program again = READER.readProgram("odd", fields(written), attached(written), library);
        assertThat(JobWriter.write(again, MEMORY).document().mismatch(written.document()))
                .isEqualTo(-1);
        Graph graph = plan(library.job("""
            {'steps': [{'id': 'e', 'program': 'odd', 'inputs': {'in/put:0': [[1, 2]], 'id': true}},
                       {'id': 'z', 'op': 'exp', 'x': 'e.out/put:0'}]}"""));
        assertThat(graph.loops()).hasSize(1);
    }

    @Test
    void aProgramsStoreAppliesToItsCallsAndIsNeverSilentlyDropped() {
        Program storing = library.put("storing", """
            {'steps': [{'id': 'a', 'op': 'eye', 'n': 2}, {'id': 'b', 'op': 'exp', 'x': 'a'}], 'store': {'a': 'kept'}}""");
        JobSpec job = call(storing, "{'store': 'other'}");
        assertThat(job.store().values()).map(JobSpec.Store::name).containsExactly("kept", "other");
        assertThat(job.outputs()).isEmpty();
        assertThat(plan(job).results()).containsOnlyKeys(List.copyOf(job.store().keySet()));
        assertRefused(
                () -> library.job("{'steps': [{'id': 'e', 'program': 'storing'}]}"),
                Code.INVALID_ARGUMENT,
                "e",
                "program",
                "name \"e.a\" in this job's store");
    }

    private static Map<String, Value> fields(JobWriter.Written written) {
        return JsonDocuments.read(written.document(), MEMORY).fields();
    }

    private static Map<String, Value> attached(JobWriter.Written written) {
        Map<String, Value> values = new HashMap<>();
        written.attached().forEach((String name, HostTensor tensor) -> values.put(name, Value.of(tensor)));
        return values;
    }

    static void assertRefused(ThrowingCallable action, Code code, String step, String field, String detail) {
        Problem problem = catchThrowableOfType(Problem.class, action);
        assertThat(problem).hasMessageContaining(detail);
        assertThat(problem.code()).isEqualTo(code);
        assertThat(problem.step()).isEqualTo(step);
        assertThat(problem.field()).isEqualTo(field);
    }
}

package io.warpline.plan;

import static io.warpline.plan.Library.MEMORY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.warpline.format.json.Json;
import io.warpline.format.value.Value;
import io.warpline.op.catalogue.launch.LaunchOp;
import io.warpline.op.catalogue.launch.TenantCompiler;
import io.warpline.plan.analysis.ProgramCheck;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.UserKernel;
import io.warpline.primitive.user.KernelSignature;
import io.warpline.primitive.user.KernelSignature.Parameter;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Scalar;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans launches with no compiler: a "source" here is a list of parameters, such as {@code const:float32* int32}. */
class LaunchTest {
    private static final TenantCompiler COMPILER = (code, _) -> new TenantCompiler.Compiled(
            "tenant",
            new KernelSignature(
                    "k",
                    Arrays.stream(code.source().split(" "))
                            .filter(word -> !word.isEmpty())
                            .map(LaunchTest::parameter)
                            .toList()));

    private final Library library = new Library();

    private static Parameter parameter(String word) {
        String type = word.replace("const:", "").replace("*", "");
        return new Parameter(
                word, type.equals("opaque") ? null : DType.named(type), word.endsWith("*"), word.startsWith("const:"));
    }

    private static Graph plan(JobSpec job) {
        return Planner.plan(job, _ -> Optional.empty(), MEMORY, 8, Planner.Observer.NONE, COMPILER)
                .graph();
    }

    private static Graph call(String fields) {
        return plan(Library.READER.readCall(LaunchOp.OP, Library.fields("{" + fields + "}"), null));
    }

    private static UserKernel launchOf(Graph graph) {
        return graph.instructions().stream()
                .map(Graph.Instruction::primitive)
                .filter(UserKernel.class::isInstance)
                .map(UserKernel.class::cast)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void argumentsTakeTheirParametersTypes() {
        Graph graph = call("""
                'source': 'const:float16* int8* float64* uint64 float32', 'threads': 1000, 'a': [1, 2, 3],
                'arguments': ['a', {'output': 'c', 'shape': [2, 5]}, {'output': 'd', 'from': 'a'}, 18446744073709551615, 2]""");

        UserKernel launch = launchOf(graph);
        assertThat(launch.inputs())
                .extracting(view -> view.type().toString())
                .containsExactly("float16 [3]", "float64 [3]");
        assertThat(graph.results().get("result.c").type()).hasToString("int8 [2, 5]");
        assertThat(graph.results().get("result.d").type()).hasToString("float64 [3]");
        assertThat(launch.arguments().subList(3, 5))
                .containsExactly(
                        new UserKernel.Constant(new Scalar(DType.UINT64, -1)),
                        new UserKernel.Constant(Scalar.of(DType.FLOAT32, 2)));
        assertThat(launch.options().grid()).isEqualTo(Dim3.of(4));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'threads': [33, 16], 'block': [16, 16]              | [3, 1, 1]
            'threads': 257, 'block': 128, 'cluster': 2          | [4, 1, 1]
            'threads': 0                                        | [1, 1, 1]
            'threads': 549755813632                             | [2147483647, 1, 1]
            'grid': [2, 3, 4]                                   | [2, 3, 4]
            """)
    void threadsWorksOutTheGridThatCoversThem(String fields, String grid) {
        assertThat(launchOf(call("'source': '', " + fields)).options().grid().toList())
                .hasToString(grid);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int32 int32     | 1                                            | INVALID_ARGUMENT | k(int32, int32) takes 2, and arguments has 1
            int8            | 128                                          | INVALID_DATA     | argument 1 of k is declared int8
            uint32          | -1                                           | INVALID_DATA     | argument 1 of k is declared uint32
            int32           | 2.5                                          | INVALID_DATA     | 2.5
            bool            | 2                                            | INVALID_DATA     | bool
            float32         | 1e60                                         | INVALID_DATA     | float32
            int32           | [1, 2]                                       | SHAPE_MISMATCH   | give one number
            int32           | {'dtype': 'float32', 'data': 1}              | INVALID_DTYPE    | got float32
            opaque          | 1                                            | INVALID_DTYPE    | members one by one
            float32*        | 3                                            | INVALID_ARGUMENT | got a number
            float32*        | {'dtype': 'float64', 'data': [1]}            | INVALID_DTYPE    | takes float32, not float64
            int32*          | [1.5, 2]                                     | INVALID_DATA     | 1.5
            opaque*         | [1, 2]                                       | INVALID_DTYPE    | give a typed tensor
            opaque*         | {'output': 'c', 'shape': 1}                  | INVALID_DTYPE    | give the output c a dtype
            const:float32*  | {'output': 'c', 'shape': 1}                  | INVALID_ARGUMENT | can't write the output c
            int32           | {'output': 'c', 'from': [1]}                 | INVALID_ARGUMENT | can't write the output c
            int8*           | {'output': 'c'}                              | INVALID_ARGUMENT | has no shape
            int8*           | {'output': 'c', 'shap': 1}                   | INVALID_ARGUMENT | the field "shap"
            int8*           | {'output': 'c', 'shape': 'n'}                | UNKNOWN_NAME     | no free extent
            int8*           | 'nowhere'                                    | UNKNOWN_NAME     | nowhere
            int8* int8*     | {'output': 'c', 'shape': 1}, {'output': 'c', 'shape': 1} | INVALID_ARGUMENT | two outputs
            """)
    void argumentsAreCheckedAgainstTheSignature(String source, String arguments, Code code, String says) {
        Problem problem = catchThrowableOfType(
                Problem.class, () -> call("'source': '%s', 'grid': 1, 'arguments': [%s]".formatted(source, arguments)));

        assertThat(problem).hasMessageContaining(says);
        assertThat(problem.code()).isEqualTo(code);
        assertThat(problem.field()).isEqualTo("arguments");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'block': 32                                   | grid
            'grid': 1, 'threads': 1                       | threads
            'threads': [1, 99999999]                      | threads
            'grid': [1, 65536]                            | grid
            'grid': 1, 'block': [32, 33]                  | block
            'grid': 3, 'cluster': 2                       | cluster
            'grid': 1, 'sharedBytes': -1                  | sharedBytes
            'grid': 1, 'repeats': 1001                    | repeats
            'grid': 1, 'repeats': 2, 'check': 'memcheck'  | repeats
            'grid': 1, 'architecture': 'sm_80'            | architecture
            'dryRun': true, 'architecture': 'sm_80 -G'    | architecture
            'grid': 1, 'entry': 'a\\nb'                   | entry
            'grid': 1, 'defines': {'A B': 1}              | defines
            'grid': 1, 'defines': {'A': '1\\n2'}          | defines
            'grid': 1, 'unused': [1]                      | unused
            'grid': 1, 'store': 'kept'                    | store
            """)
    void aFieldAtFaultIsNamed(String fields, String field) {
        assertThat(catchThrowableOfType(Problem.class, () -> call("'source': '', " + fields))
                        .field())
                .isEqualTo(field);
    }

    @Test
    void macrosKeepTheKindOfTheirNumbers() {
        Graph graph = call("'source': '', 'grid': 1, 'defines': {'A': 2, 'B': 2.0, 'C': true, 'T': 'unsigned int'}");

        assertThat(launchOf(graph).code().defines())
                .isEqualTo(Map.of("A", "2", "B", "2.0", "C", "1", "T", "unsigned int"));
    }

    @Test
    void aLaunchThatNothingReadsStillRunsWithWhatItReads() {
        Graph graph = plan(library.job("""
                {'steps': [{'id': 'x', 'op': 'exp', 'x': [1, 2]},
                           {'id': 'show', 'op': 'launch', 'source': 'float64*', 'grid': 1, 'arguments': ['x']},
                           {'id': 'y', 'op': 'abs', 'x': [1, 2]}]}"""));

        assertThat(graph.instructions())
                .flatExtracting(Graph.Instruction::stepIds)
                .containsExactly("x", "show", "y");
    }

    @Test
    void readingALaunchThatHasNoOutputSaysSo() {
        JobSpec job = library.job("""
                {'steps': [{'id': 'k', 'op': 'launch', 'source': '', 'grid': 1}, {'id': 'y', 'op': 'abs', 'x': 'k'}]}""");

        assertThat(catchThrowableOfType(Problem.class, () -> plan(job)))
                .hasMessageEndingWith("the step k gives no output.");
    }

    @Test
    void aFreeExtentIsANumberWithinALoopToo() {
        String document = """
                {'parameters': {'x': {'dtype': 'float32', 'shape': ['n']}},
                 'steps': [{'id': 'l', 'op': 'loop', 'carry': {'y': 'x'}, 'maxIterations': 2, 'next': {'y': 'k'},
                            'steps': [{'id': 'k', 'op': 'launch', 'source': 'float32* float32* int32 int32', 'threads': 'n',
                                       'block': 2, 'arguments': ['y', {'output': 'z', 'shape': ['n']}, 'n', 'iteration']}]}],
                 'outputs': ['l.y']}""";
        Program program = library.put("p", document);

        Graph graph = plan(Library.call(program, "{'x': [1, 2, 3, 4, 5]}"));
        UserKernel launch = launchOf(graph);
        assertThat(launch.options().grid()).isEqualTo(Dim3.of(3));
        assertThat(launch.arguments().get(2)).isEqualTo(new UserKernel.Constant(Scalar.of(DType.INT32, 5)));
        assertThat(launch.arguments().get(3)).isInstanceOf(UserKernel.Computed.class);
        assertThat(graph.guards()).singleElement().satisfies(guard -> {
            assertThat(guard.check().apply(1)).isEmpty();
            assertThat(guard.check().apply(0).orElseThrow()).hasMessageContaining("argument 4 of k");
        });

        ProgramCheck.Result checked = ProgramCheck.check(program, _ -> Optional.empty(), MEMORY, 8, COMPILER);
        assertThat(checked.outputs().get("l.y")).hasToString("float32 [n]");
        assertThat(checked.whyNotBatched())
                .hasValueSatisfying(why -> assertThat(why).contains("launches"));
        assertThat(catchThrowableOfType(Problem.class, () -> library.put("q", document.replace("'k'", "'n'"))))
                .hasMessageContaining("both a free extent and a value");
    }

    @Test
    void aSavedLaunchReadsBackTheSame() {
        String source = "const:int16* opaque* float32* float32" + " ".repeat(2000);
        JobSpec job = Library.READER.readCall(LaunchOp.OP, Library.fields("""
                {'source': '%s', 'entry': 'k<2>', 'threads': [9, 2], 'block': 4, 'sharedBytes': 8, 'check': 'racecheck',
                 'defines': {'B': 2.0}, 'a': {'dtype': 'int16', 'data': [1, 2]},
                 'arguments': ['a', {'output': 'c', 'shape': [3], 'dtype': 'uint8'}, {'output': 'd', 'from': [1, 2]}, 0.5]}
                """.formatted(source)), null);

        JobWriter.Written written = JobWriter.write(job, MEMORY);
        Map<String, Value> attached = new HashMap<>();
        written.attached().forEach((name, tensor) -> attached.put(name, Value.of(tensor)));
        String text = new String(written.document().toArray(ValueLayout.JAVA_BYTE), UTF_8);
        JobSpec again = Library.READER.readJob(Json.read(text, MEMORY).fields(), attached);

        assertThat(launchOf(plan(again))).usingRecursiveComparison().isEqualTo(launchOf(plan(job)));
        assertThat(launchOf(plan(again)).code().source()).isEqualTo(source);
    }

    @Test
    void limitsAreRefusedWithTheirNumbers() {
        String steps = IntStream.rangeClosed(0, 64)
                .mapToObj("{'id': 's%d', 'op': 'launch', 'source': '', 'grid': 1}"::formatted)
                .collect(Collectors.joining(","));
        List<Problem> problems = List.of(
                catchThrowableOfType(Problem.class, () -> plan(library.job("{'steps': [" + steps + "]}"))),
                catchThrowableOfType(
                        Problem.class, () -> call("'grid': 1, 'source': '%s'".formatted("x ".repeat(70_000)))));

        assertThat(problems).extracting(Problem::code).containsOnly(Code.TOO_LARGE);
        assertThat(problems.get(0)).hasMessageContaining("64");
        assertThat(problems.get(1)).hasMessageContaining("131072");
    }
}

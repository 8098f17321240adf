package io.warpline.backend.cuda.worker;

import static io.warpline.backend.cuda.worker.KernelService.printed;
import static io.warpline.backend.cuda.worker.KernelService.quoted;
import static io.warpline.backend.cuda.worker.KernelService.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.offset;

import io.warpline.primitive.user.KernelReport;
import io.warpline.web.Reply;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What a launch gives its caller, from a real worker on the stand-in driver. */
class WorkerLaunchIT {
    private static final Path EXAMPLES = Path.of("../examples/kernels");

    private static KernelService service;
    private static KernelService.Tenant ann;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        service = new KernelService(folder);
        ann = service.ann;
    }

    @AfterAll
    static void stop() {
        if (service != null) {
            service.close();
        }
    }

    private static Reply example(String name, String fields) {
        return ann.send(
                "POST",
                "/v1/ops/launch",
                "{'source': %s, %s}".formatted(quoted(EXAMPLES.resolve(name + ".cu")), fields));
    }

    @Test
    void anOutputStartsAsZerosAndTheReportDescribesTheKernel() {
        String add =
                "'a': [1, 2, 3], 'b': [10, 20, 30], 'grid': 1, 'block': 96, 'arguments': ['a', 'b', {'output': 'c', 'shape': [3]}, %d]";
        assertThat(example("vector_add", add.formatted(3)).output("c")).isEqualTo("float32 [11.0,22.0,33.0]");
        Reply partly = example("vector_add", add.formatted(1));
        assertThat(partly.output("c")).isEqualTo("float32 [11.0,0.0,0.0]");
        assertThat(report(partly).get("entry").asString()).isEqualTo("vector_add");
        assertThat(report(partly).get("registers").asInt()).isPositive();
        assertThat(report(partly).get("occupancy").asDouble()).isCloseTo(21 * 96 / 2048.0, offset(1e-3));
    }

    @Test
    void scalarsOfEachWidthArrive() {
        assertThat(printed(ann.call("scalars", "-3, -9000000000, 1.5, 2.25e100")))
                .isEqualTo("-3 -9000000000 1.5 2.25e+100\n");
    }

    @Test
    void aStoredTensorNeverChangesAndCanGiveAScalar() {
        ann.send("PUT", "/v1/tensors/kept", "{'dtype': 'int32', 'data': [1, 2]}")
                .expect(201);
        ann.send("PUT", "/v1/tensors/amount", "{'dtype': 'int32', 'data': [-7]}")
                .expect(201);
        ann.launch("add_to", "'threads': 2, 'arguments': ['kept', 5, 2]").expect(200);
        Reply reply = ann.launch("add_to", "'threads': 2, 'arguments': [{'output': 'y', 'from': 'kept'}, 'amount', 2]");
        assertThat(reply.output("y")).isEqualTo("int32 [-6,-5]");
    }

    @Test
    void anEmptyBufferIsPassedAndReturned() {
        assertThat(ann.call("add_to", "{'output': 'y', 'shape': [0]}, 5, 0").output("y"))
                .isEqualTo("int32 []");
    }

    @Test
    void repeatsStartFromTheSameInputsAndPrintOnce() {
        Reply reply = ann.launch(
                "add_to", "'x': [1, 2], 'threads': 2, 'repeats': 7, 'arguments': [{'output': 'y', 'from': 'x'}, 5, 2]");
        assertThat(reply.output("y")).isEqualTo("int32 [6,7]");
        assertThat(printed(reply)).isEqualTo("adding 5\n");

        JsonNode timed = report(ann.launch("spin", "'threads': 1, 'repeats': 5, 'arguments': [20]"));
        assertThat(List.of(
                        20.0,
                        timed.get("minMs").asDouble(),
                        timed.get("ms").asDouble(),
                        timed.get("maxMs").asDouble()))
                .isSorted();
    }

    @ParameterizedTest
    @CsvSource({
        "3, just past the end",
        "4002, 3999 bytes past the end",
        "-1, just before the start",
        "-4000, 3999 bytes before the start"
    })
    void aWriteBesideABufferNamesTheArgumentAndTheSide(int index, String where) {
        ann.call("write_at", "[1, 2, 3], {'output': 'to', 'shape': [3]}, " + index)
                .problem(422, "kernel_failed", where, "\"to\"", "3 bytes");
    }

    @Test
    void aScratchTensorIsNamedAsItIsInThisJobAndNotAsInAnEarlierOne() {
        for (String name : List.of("first", "second", "third")) {
            ann.send("PUT", "/v1/tensors/" + name + "?durable=false", "{'dtype': 'int8', 'data': [1, 2, 3]}")
                    .expect(201);
            ann.call("write_at", "[1, 2, 3], '%s', 3".formatted(name)).problem(422, "kernel_failed", name);
        }
    }

    @Test
    void aNewArenaHoldsNothingOfAnyoneElses() {
        assertThat(service.cat
                        .call("peek", "{'output': 'x', 'shape': [1]}, 100000")
                        .output("x"))
                .isEqualTo("int32 [0]");
    }

    @Test
    void aFailedAssertGivesItsLineAndWhatWasPrinted() {
        JsonNode problem = ann.call("expect_below", "7, 5")
                .problem(422, "kernel_failed", "assert(x < limit) failed at kernel.cu:12", "thread (0,0,0)");
        assertThat(problem.get("printed").asString()).isEqualTo("checking 7\n");
        assertThat(printed(ann.call("expect_below", "1, 5"))).isEqualTo("checking 1\n");
    }

    @Test
    void aFloodOfOutputIsCutAndLeavesNothingForTheNextLaunch() {
        assertThat(printed(ann.call("flood", "1000000")))
                .hasSize(KernelReport.MAX_TEXT)
                .startsWith("line 0\nline 1\n")
                .endsWith("[The rest is left out.]\n");
        assertThat(printed(ann.call("flood", "1"))).isEqualTo("line 0\n");
    }

    @Test
    void theWholeShapeOfALaunchReachesTheDriver() {
        Reply reply = ann.launch(
                "describe", "'grid': [4, 8, 6], 'block': [5, 3, 7], 'cluster': [2, 4, 2], 'sharedBytes': 100000");
        assertThat(printed(reply)).isEqualTo("4 8 6, 5 3 7, 2 4 2, 100000\n");
        assertThat(report(reply).get("sharedBytes").asInt()).isEqualTo(100000);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "many_registers | 'grid': 1, 'block': 512             | block       | can have 256 threads",
                "describe       | 'grid': 1, 'sharedBytes': 232449    | sharedBytes | 232448",
                "many_registers | 'grid': 16, 'cluster': 16           | cluster     | can have 8 blocks",
                "in_pairs       | 'grid': 3                           | cluster     | cluster of 2 blocks"
            })
    void aLaunchThatTheCardCannotTakeIsRefusedWithTheLimit(String entry, String fields, String field, String limit) {
        ann.call("flood", "0").expect(200);
        List<ProcessHandle> before = service.workers();
        assertThat(ann.launch(entry, fields)
                        .problem(422, "kernel_refused", limit)
                        .get("field")
                        .asString())
                .isEqualTo(field);
        assertThat(service.workers()).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void localMemoryAndDeviceVariablesCannotTakeTheCard() {
        ann.call("large_stack<2000>", "0").expect(200);
        ann.call("large_stack<100000>", "0").problem(413, "too_large", "local memory");
        String hoard = "__device__ char heap[1L << 30]; __global__ void hoard() { heap[threadIdx.x] = 1; }";
        ann.send("POST", "/v1/ops/launch", "{'source': '%s', 'grid': 1}".formatted(hoard))
                .problem(422, "kernel_refused", "__device__ variables take", "1.0 GiB");
    }

    @Test
    void moreKernelsThanAWorkerKeepsLoadedStillRun() {
        for (int variant = 0; variant < 36; variant++) {
            String source = "__global__ void flood(int lines) { /* %d */ }".formatted(variant % 35);
            assertThat(printed(ann.send(
                            "POST",
                            "/v1/ops/launch",
                            "{'source': '%s', 'grid': 1, 'arguments': [1]}".formatted(source))))
                    .isEqualTo("line 0\n");
        }
    }

    @Test
    void aLoopGathersWhatEachRoundPrintsEvenIfOneFails() {
        String loop = """
                {'inputs': {'x': {'dtype': 'int32', 'data': [1, 2]}}, 'outputs': ['l.y'],
                 'steps': [{'id': 'l', 'op': 'loop', 'carry': {'y': 'x'}, 'maxIterations': 4, 'next': {'y': 'k.z'}, 'steps': [
                     {'id': 'k', 'op': 'launch', 'source': SOURCE, 'entry': 'add_to', 'threads': 2,
                      'arguments': [{'output': 'z', 'from': 'y'}, 10, 2]}%s]}]}""";
        Reply reply = ann.send("POST", "/v1/jobs", loop.formatted(""));
        assertThat(reply.output("l.y")).isEqualTo("int32 [41,42]");
        assertThat(printed(reply)).isEqualTo("adding 10\n".repeat(4));

        String check =
                ", {'id': 'c', 'op': 'launch', 'source': SOURCE, 'entry': 'expect_below', 'threads': 1, 'arguments': ['iteration', 2]}";
        JsonNode problem = ann.send("POST", "/v1/jobs", loop.formatted(check)).problem(422, "kernel_failed", "assert");
        assertThat(problem.get("printed").asString()).isEqualTo("checking 0\nchecking 1\nchecking 2\n");
    }

    @Test
    void aSavedProgramIsADeployedKernel() {
        ann.send("PUT", "/v1/programs/plus", """
                {'parameters': {'x': {'dtype': 'int32', 'shape': ['n']}}, 'outputs': ['k.y'],
                 'steps': [{'id': 'k', 'op': 'launch', 'source': SOURCE, 'entry': 'add_to', 'threads': 'n',
                            'arguments': [{'output': 'y', 'from': 'x'}, 100, 'n']}]}""").expect(201);
        for (int call = 0; call < 3; call++) {
            assertThat(ann.send("POST", "/v1/programs/plus", "{'x': [%d, 2, 3]}".formatted(call))
                            .output("k.y"))
                    .isEqualTo("int32 [%d,102,103]".formatted(100 + call));
        }
    }

    @Test
    void aBackgroundJobKeepsItsOutputsOrItsFailure() {
        String launch = "{'source': SOURCE, 'entry': '%s', 'threads': 1, 'arguments': [%s]}";
        String good = ann.submit("/v1/ops/launch", launch.formatted("add_to", "{'output': 'y', 'shape': [1]}, 5, 1"));
        String bad = ann.submit("/v1/ops/launch", launch.formatted("expect_below", "9, 1"));
        ann.awaitStatus(good, "succeeded");
        assertThat(ann.get(good + "/outputs").output("y")).isEqualTo("int32 [5]");
        assertThat(ann.awaitStatus(bad, "failed").at("/error/printed").asString())
                .isEqualTo("checking 9\n");
    }

    @Test
    void memcheckSeesEachBufferAsAnAllocationOfItsOwn() {
        String write =
                "'threads': 1, 'check': 'memcheck', 'arguments': [[1, 2, 3], {'output': 'to', 'shape': [3]}, %d]";
        assertThat(ann.launch("write_at", write.formatted(2)).output("to")).isEqualTo("int8 [0,0,3]");
        JsonNode problem = ann.launch("write_at", write.formatted(3))
                .problem(422, "kernel_failed", "memcheck found: Invalid __global__ write", "kernel.cu:14");
        assertThat(problem.get("log").asString()).contains("ERROR SUMMARY: 1");
    }

    @Test
    void racecheckFailsAKernelThatRanToItsEnd() {
        example(
                        "racy_sum",
                        "'threads': 2, 'check': 'racecheck', 'arguments': [[1, 2], {'output': 'total', 'shape': [1]}, 2]")
                .problem(422, "kernel_failed", "racecheck found", "Race reported", "kernel.cu:15");
    }
}

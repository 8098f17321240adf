package io.warpline.job;

import static io.warpline.job.BackgroundJobsTest.assertRefused;
import static io.warpline.job.JobFixture.MEMORY;
import static io.warpline.job.JobFixture.READER;
import static io.warpline.job.JobFixture.TENANT;
import static io.warpline.job.JobFixture.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.json.Json;
import io.warpline.format.value.Value;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Program;
import io.warpline.plan.ProgramFinder;
import io.warpline.problem.Code;
import io.warpline.store.ProgramWrites;
import io.warpline.store.StorageLocation;
import io.warpline.store.program.ProgramInfo;
import io.warpline.store.program.ProgramSource;
import io.warpline.store.tensor.NameFilter;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Quota;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The tests of saved programs that run against both a data folder and a cluster. */
abstract class SavedProgramsTest {
    static final OptionalLong NEWEST = OptionalLong.empty();
    static final String CALLER = """
            {'parameters': {'x': {'dtype': 'float64', 'shape': ['n']}},
             'steps': [{'id': 'inner', 'program': 'scale_by', 'x': 'x'}, {'id': 'y', 'op': 'add', 'a': 'inner.y', 'b': 1}]}""";

    StorageLocation location;
    JobFixture fixture;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        location = newPlace();
        fixture = new JobFixture(location);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    void restart() {
        fixture.close();
        fixture = new JobFixture(location);
    }

    /** A program that multiplies by a typed constant. */
    static String scaling(int factor) {
        return """
                {'parameters': {'x': {'dtype': 'float64', 'shape': ['n']}},
                 'inputs': {'factor': {'dtype': 'float64', 'data': [%d]}},
                 'steps': [{'id': 'y', 'op': 'multiply', 'a': 'x', 'b': 'factor'}]}""".formatted(factor);
    }

    private static Map<String, Value> fields(String json) {
        return Json.read(json.replace('\'', '"'), MEMORY).fields();
    }

    static ProgramFinder finder(JobFixture on) {
        return on.storage.programs().finder(TENANT, MEMORY);
    }

    private static ProgramWrites writes(JobFixture on, String name, OptionalLong version) {
        return new ProgramWrites(
                on.storage,
                TENANT,
                name,
                version,
                Precondition.NONE,
                on.storage.keys().claim(TENANT, null));
    }

    static long save(JobFixture on, String name, String document) {
        Program program = READER.readProgram(name, fields(document), Map.of(), finder(on));
        ProgramSource source = ProgramSource.of(program, fields(document), Map.of(), MEMORY);
        return writes(on, name, NEWEST)
                .put(program, source, () -> on.programs.check(TENANT, program, MEMORY), MEMORY)
                .info()
                .version();
    }

    static void delete(JobFixture on, String name, OptionalLong version) {
        writes(on, name, version).delete();
    }

    /** A call of the newest version on the vector {@code [1, 2]}. */
    static JobSpec callOf(JobFixture on, String name) {
        Program program = on.programs.require(TENANT, name, NEWEST, Map.of(), MEMORY);
        return READER.readProgramCall(program, fields("{'x': [1, 2]}"), null, MEMORY);
    }

    static List<Double> call(JobFixture on, String name) {
        return JobFixture.values(on.run(callOf(on, name)).outputs().get("y"));
    }

    /** Sweeps, at a time when no other instance can still be reading. */
    void sweep() {
        fixture.ahead = fixture.ahead.plus(Duration.ofHours(1));
        fixture.storage.sweep();
    }

    private long residentBytes() {
        return fixture.pool.executors().getFirst().status().residentBytes();
    }

    @Test
    void versionsAreNumberedFromOneAndNoNumberComesAgain() {
        assertThat(IntStream.of(2, 3, 4).mapToObj(factor -> save(fixture, "scale_by", scaling(factor))))
                .containsExactly(1L, 2L, 3L);
        delete(fixture, "scale_by", OptionalLong.of(3));
        assertThat(call(fixture, "scale_by")).containsExactly(3.0, 6.0);
        delete(fixture, "scale_by", NEWEST);
        sweep();
        restart();

        assertThat(location.files()).isEmpty();
        assertThat(save(fixture, "scale_by", scaling(5))).isEqualTo(4);
        assertThat(call(fixture, "scale_by")).containsExactly(5.0, 10.0);
    }

    @Test
    void putsAtOnceEachGetANumberOfTheirOwn() {
        List<CompletableFuture<Long>> puts = IntStream.range(0, 6)
                .mapToObj(factor -> CompletableFuture.supplyAsync(
                        () -> save(fixture, "scale_by", scaling(factor)), Thread::startVirtualThread))
                .toList();

        assertThat(puts.stream().map(CompletableFuture::join)).containsExactlyInAnyOrder(1L, 2L, 3L, 4L, 5L, 6L);
    }

    @Test
    void theListHasEachProgramsNewestVersion() {
        List.of("b_1", "a", "bx1", "b_1", "B").forEach(name -> save(fixture, name, scaling(1)));

        assertThat(fixture.storage.programs().list(TENANT, NameFilter.ALL, "B", 2))
                .extracting(info -> info.name() + " " + info.version())
                .containsExactly("a 1", "b_1 2");
        assertThat(fixture.storage.programs().list(TENANT, new NameFilter("b_", ""), "", 9))
                .extracting(ProgramInfo::name)
                .containsExactly("b_1");
        assertThat(fixture.storage.programs().list("b", NameFilter.ALL, "", 9)).isEmpty();
    }

    @Test
    void aVersionIsParsedOnceAndItsConstantsStayOnTheDeviceUntilItIsDeleted() throws IOException {
        save(fixture, "scale_by", scaling(2));
        Program first = finder(fixture).find("scale_by", NEWEST).orElseThrow();
        call(fixture, "scale_by");
        location.tamper(location.files().getFirst(), null);

        assertThat(finder(fixture).find("scale_by", NEWEST)).containsSame(first);
        assertThat(call(fixture, "scale_by")).containsExactly(2.0, 4.0);
        assertThat(residentBytes()).isPositive();
        delete(fixture, "scale_by", NEWEST);
        assertThat(residentBytes()).isZero();
    }

    @Test
    void aBareListStaysOnTheDeviceInEachTypeThatItTakes() {
        save(fixture, "mixed", """
                {'parameters': {'x': {'dtype': 'float32', 'shape': [2]}}, 'inputs': {'w': [0.1, 3]},
                 'steps': [{'id': 'narrow', 'op': 'multiply', 'a': 'x', 'b': 'w'},
                           {'id': 'wide', 'op': 'astype', 'x': 'narrow', 'dtype': 'float64'},
                           {'id': 'y', 'op': 'add', 'a': 'wide', 'b': 'w'}]}""");

        assertThat(call(fixture, "mixed")).containsExactly(0.1f + 0.1, 9.0);
        assertThat(residentBytes()).isEqualTo(2 * Float.BYTES + 2 * Double.BYTES);
        delete(fixture, "mixed", NEWEST);
        assertThat(residentBytes()).isZero();
    }

    @Test
    void aDamagedProgramIsNotRun() throws IOException {
        save(fixture, "scale_by", scaling(2));
        byte[] content = location.content(location.files().getFirst());
        content[content.length / 2] ^= 1;
        location.tamper(location.files().getFirst(), content);

        assertRefused(Code.DATA_DAMAGED, () -> call(fixture, "scale_by"));
        delete(fixture, "scale_by", NEWEST);
    }

    @Test
    void aCallerKeepsTheVersionThatItWasPutWith() {
        save(fixture, "scale_by", scaling(2));
        save(fixture, "outer", CALLER);
        save(fixture, "scale_by", scaling(10));
        restart();

        assertThat(call(fixture, "outer")).containsExactly(3.0, 5.0);
        assertRefused(Code.CONFLICT, () -> delete(fixture, "scale_by", OptionalLong.of(1)));
        assertRefused(Code.CONFLICT, () -> delete(fixture, "scale_by", NEWEST));
        assertThat(fixture.storage.programs().versions(TENANT, "scale_by")).containsExactly(1L, 2L);
        delete(fixture, "scale_by", OptionalLong.of(2));
        delete(fixture, "outer", NEWEST);
        delete(fixture, "scale_by", NEWEST);
        assertThat(fixture.count("programs") + fixture.count("program_calls")).isZero();
    }

    @Test
    void aPutWhoseCalleeIsDeletedMeanwhileSavesNothing() {
        save(fixture, "scale_by", scaling(2));
        fixture.observer = step -> {
            if (step.equals("synced")) {
                delete(fixture, "scale_by", NEWEST);
            }
        };

        assertRefused(Code.CONFLICT, () -> save(fixture, "outer", CALLER));

        fixture.observer = _ -> {};
        sweep();
        assertThat(location.files()).isEmpty();
        assertThat(save(fixture, "outer", scaling(1))).isEqualTo(1);
    }

    @Test
    void anAcceptedJobKeepsItsVersionsThroughADeleteAndARestart() {
        fixture.put("offset", "[100]");
        save(fixture, "scale_by", scaling(2));
        save(fixture, "outer", CALLER.replace("'b': 1", "'b': 'offset'"));
        String id = fixture.submit(callOf(fixture, "outer"));
        delete(fixture, "outer", NEWEST);
        delete(fixture, "scale_by", NEWEST);
        save(fixture, "scale_by", scaling(10));
        fixture.put("offset", "[0]");
        sweep();
        restart();

        assertThat(fixture.start().output(id, "y")).containsExactly(102.0, 104.0);

        fixture.delete(id);
        until(() -> {
            sweep();
            return location.files().size() == 2;
        });
        assertThat(fixture.count("pins")).isZero();
        assertThat(residentBytes()).as("the copy of offset, and of no constant").isEqualTo(Double.BYTES);
    }

    @Test
    void aWaitingCallKeepsItsVersionThroughADelete() {
        save(fixture, "scale_by", scaling(2));
        try (SynchronousJobs.CheckedJob checked =
                fixture.waiting.prepare(TENANT, callOf(fixture, "scale_by"), MEMORY, System.nanoTime())) {
            delete(fixture, "scale_by", NEWEST);
            sweep();

            assertThat(JobFixture.values(checked.job().run().outputs().get("y")))
                    .containsExactly(2.0, 4.0);
        }
        sweep();
        assertThat(location.files()).isEmpty();
    }

    @Test
    void aJobWhoseVersionWasSweptBeforeItWasAcceptedIsRefused() {
        save(fixture, "scale_by", scaling(2));
        JobSpec late = callOf(fixture, "scale_by");
        delete(fixture, "scale_by", NEWEST);
        sweep();

        assertRefused(Code.STORAGE_UNAVAILABLE, () -> fixture.submit(late));
        assertRefused(Code.STORAGE_UNAVAILABLE, () -> fixture.run(late));
        assertThat(fixture.count("jobs")).isZero();
    }

    @Test
    void programsCountAgainstTheQuota() {
        save(fixture, "first", scaling(2));
        long bytes = fixture.storage.programs().info(TENANT, "first", NEWEST).bytes();
        fixture.storage.withQuota(new Quota(2 * bytes));

        assertRefused(Code.QUOTA_FULL, () -> save(fixture, "second", scaling(2)));
        delete(fixture, "first", NEWEST);
        assertThat(save(fixture, "second", scaling(2))).isEqualTo(1);
    }
}

package io.warpline.executor;

import static io.warpline.executor.PoolFixture.MIB;
import static io.warpline.executor.PoolFixture.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.Bindings;
import io.warpline.executor.batch.BatchableSearch;
import io.warpline.memory.HostMemory;
import io.warpline.plan.Graphs;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Searches that queue behind a stalled lane, and what they share once it is free. */
class BatchedSearchTest {
    private static final int ROWS = 5000;
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final Stored CORPUS = Stored.random("corpus", 1, DType.INT8, ROWS, 3);
    private static final Stored LABELS = Stored.random("labels", 1, DType.UINT8, ROWS - 100);

    private static final Invocation PLAIN = search(CORPUS, "'queries': [1, 2, 3], 'k': 3");
    private static final Invocation WIDE = search(CORPUS, "'queries': [[0.5, -1, 2], [-3, 0, 1]], 'k': 40");
    private static final Invocation FILTERED =
            search(CORPUS, "'queries': [3, 1, 1], 'k': 50, 'labels': 'labels', 'allow': [7, 200]");
    private static final Invocation LABELLED_INLINE =
            search(CORPUS, "'queries': [3, 1, 1], 'k': 4, 'labels': [1, 0, 1], 'allow': [1]");
    private static final Invocation NOT_A_NUMBER = search(CORPUS, "'queries': ['NaN', 1, 1], 'k': 2");

    private final AtomicInteger passes = new AtomicInteger();
    private final CountDownLatch release = new CountDownLatch(1);
    private PoolFixture fixture = new PoolFixture(1, 100, 64 * MIB, "cpu");

    @AfterEach
    void allThatWasPromisedComesBack() {
        until(() -> fixture.status().runningJobs() == 0);
        assertThat(fixture.status().usedBytes()).isEqualTo(fixture.status().residentBytes());
        assertThat(fixture.device.allocatedBytes).hasValue(fixture.status().residentBytes());
        fixture.close();
    }

    @Test
    void waitingSearchesShareOnePassAndGetTheBitsThatTheyGetAlone() {
        assertAnswersAndPasses(1, PLAIN, WIDE, FILTERED, NOT_A_NUMBER, LABELLED_INLINE, PLAIN);
    }

    @Test
    void anotherMetricCorpusOrKindOfJobTakesAPassOfItsOwn() {
        Invocation distance = search(CORPUS, "'queries': [1, 2, 3], 'k': 3, 'metric': 'l2'");
        Invocation elsewhere = search(Stored.random("other", 1, DType.INT8, ROWS, 3), "'queries': [1, 2, 3], 'k': 3");
        Invocation everything = search(CORPUS, "'queries': [1, 2, 3], 'k': " + ROWS);
        assertAnswersAndPasses(4, PLAIN, distance, elsewhere, everything, WIDE, distance);
    }

    @Test
    void aSearchOfAnotherVersionIsNotAnsweredFromThisOne() {
        Invocation later = search(Stored.random("corpus", 2, DType.INT8, ROWS, 3), "'queries': [1, 2, 3], 'k': 3");
        assertAnswersAndPasses(3, PLAIN, later, PLAIN, later);
    }

    @Test
    void withNoRoomForTheSharedPassEachRunsAlone() {
        Invocation deep = search(CORPUS, "'queries': [1, 2, 3], 'k': 1000");
        Invocation many = search(CORPUS, "'k': 1, 'queries': [" + "[1, 2, 4], ".repeat(99) + "[1, 1, 1]]");
        DeviceExecutor executor = fixture.pool.executors().getFirst();
        long budget = executor.plan(deep).peakBytes() + executor.plan(many).peakBytes();
        fixture.close();
        fixture = new PoolFixture(1, 100, budget, "cpu");
        assertAnswersAndPasses(2, deep, many);
    }

    @Test
    void aLoneSearchTakesAFreeLaneWhileAnotherOfItsCorpusRuns() {
        fixture.close();
        fixture = new PoolFixture(3, 100, 64 * MIB, "cpu");
        List<Long> expected = alone(PLAIN);
        PoolFixture.Job stalled = fixture.stall(WIDE, release);
        assertThat(alone(PLAIN)).isEqualTo(expected);
        assertThat(stalled.answer()).isNotDone();
        release.countDown();
    }

    @Test
    void membersThatAreStoppedLeaveAtOnceAndTheRestGoOn() {
        List<Long> expected = alone(WIDE);
        fixture.stall(PoolFixture.holding(1), release);
        Member cancelled = enqueue(PLAIN, LONG);
        Member survivor = enqueue(WIDE, LONG);
        Member late = enqueue(PLAIN, Duration.ofSeconds(2));
        CountDownLatch finish = new CountDownLatch(1);
        fixture.device.cue = bindings -> hold(bindings, finish);
        release.countDown();
        until(() -> passes.get() == 1);

        cancelled.control.cancel();
        assertThat(cancelled.failure()).isEqualTo(Code.CANCELLED);
        assertThat(late.failure()).isEqualTo(Code.TIMEOUT);
        assertThat(survivor.answer).isNotDone();
        finish.countDown();
        assertThat(survivor.answer.join()).isEqualTo(expected);
        assertThat(passes).hasValue(1);
    }

    @Test
    void thePassEndsWhenItsLastMemberIsStopped() {
        alone(PLAIN);
        fixture.stall(PoolFixture.holding(1), release);
        List<Member> members = List.of(enqueue(PLAIN, LONG), enqueue(WIDE, LONG));
        fixture.device.cue = bindings -> hold(bindings, new CountDownLatch(1));
        release.countDown();
        until(() -> passes.get() == 1);
        members.forEach(member -> member.control.cancel());
        assertThat(members).extracting(Member::failure).containsOnly(Code.CANCELLED);
    }

    private void assertAnswersAndPasses(int expectedPasses, Invocation... programs) {
        List<List<Long>> expected = List.of(programs).stream().map(this::alone).toList();
        fixture.stall(PoolFixture.holding(1), release);
        List<Member> members =
                List.of(programs).stream().map(it -> enqueue(it, LONG)).toList();
        fixture.device.cue = _ -> passes.incrementAndGet();
        release.countDown();
        assertThat(members.stream().map(member -> member.answer.join())).isEqualTo(expected);
        assertThat(passes).hasValue(expectedPasses);
    }

    private void hold(Bindings bindings, CountDownLatch finish) {
        passes.incrementAndGet();
        while (finish.getCount() > 0) {
            bindings.checkpoint();
            LockSupport.parkNanos(1_000_000);
        }
    }

    private record Member(JobControl control, CompletableFuture<List<Long>> answer) {
        Code failure() {
            return answer.handle((_, thrown) -> ((Problem) thrown.getCause()).code())
                    .join();
        }
    }

    private Member enqueue(Invocation program, Duration timeout) {
        int before = fixture.status().waitingJobs();
        JobControl control = new JobControl(timeout);
        var answer = CompletableFuture.supplyAsync(() -> run(program, control), Thread::startVirtualThread);
        until(() -> fixture.status().waitingJobs() == before + 1);
        return new Member(control, answer);
    }

    private List<Long> alone(Invocation program) {
        return run(program, new JobControl(LONG));
    }

    /** The bits of the scores, then the indices. */
    private List<Long> run(Invocation program, JobControl control) {
        DeviceExecutor executor = fixture.pool.executors().getFirst();
        try (HostMemory.Scope scope = fixture.host.openScope()) {
            return executor
                    .run(program, scope, control, () -> BatchableSearch.of(program), Set.of())
                    .results()
                    .values()
                    .stream()
                    .flatMap(it -> LongStream.range(0, it.shape().size())
                            .mapToObj(i -> it.get(i).bits()))
                    .toList();
        }
    }

    private static Invocation search(Stored corpus, String fields) {
        return Graphs.plan(
                "{'steps': [{'id': 's', 'op': 'search', 'corpus': '%s', %s}]}".formatted(corpus.key.name(), fields),
                corpus,
                LABELS);
    }

    record Stored(Key key, long version, HostTensor tensor) implements TensorSource {
        static Stored random(String name, long version, DType dtype, long... shape) {
            TensorType type = new TensorType(dtype, Shape.of(shape));
            byte[] bytes = new byte[(int) type.bytes()];
            new Random(name.hashCode() + version).nextBytes(bytes);
            MemorySegment data = Arena.ofAuto().allocate(bytes.length).copyFrom(MemorySegment.ofArray(bytes));
            return new Stored(new Key("", name), version, new HostTensor(type, data));
        }

        @Override
        public TensorType type() {
            return tensor.type();
        }

        @Override
        public void read(Sink sink) {
            sink.accept(0, tensor.data());
        }

        @Override
        public boolean hasChangesSince(long earlier) {
            return false;
        }

        @Override
        public void readChangesSince(long earlier, Sink sink) {
            throw new UnsupportedOperationException();
        }
    }
}

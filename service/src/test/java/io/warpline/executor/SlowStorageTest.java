package io.warpline.executor;

import static io.warpline.executor.PoolFixture.MIB;
import static io.warpline.executor.PoolFixture.holding;
import static io.warpline.executor.PoolFixture.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.executor.PoolFixture.Job;
import io.warpline.plan.Graphs;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a device does while reads of stored tensors hang. */
class SlowStorageTest {
    private static final int LARGE = (int) (2 * MIB);

    private final CompletableFuture<Void> answers = new CompletableFuture<>();
    private final List<String> read = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {16, LARGE})
    void jobsThatNeedNothingFromStorageGoOn(int size) {
        try (var fixture = new PoolFixture(4, 100, 64 * MIB, "cpu")) {
            Invocation resident = new Ones("resident", LARGE, CompletableFuture.completedFuture(null)).sum();
            fixture.run(resident);
            List<Job> stuck = IntStream.range(0, 12)
                    .mapToObj(i -> fixture.start(hung("t" + i % 6, size)))
                    .toList();
            until(() -> fixture.status().runningJobs() + fixture.status().waitingJobs() == 12);

            assertThat(fixture.run(holding(8)).value()).isEqualTo(1);
            assertThat(fixture.run(holding(8 * MIB)).value()).isEqualTo(1);
            assertThat(fixture.run(resident).value()).isEqualTo(LARGE);

            answers.complete(null);
            assertThat(stuck).map(Job::value).containsOnly((double) size);
            assertThat(read).doesNotHaveDuplicates();
        }
    }

    @Test
    void aJobEndsWhenItIsStoppedThoughItsReadDoesNot() {
        try (var fixture = new PoolFixture(4, 100, 64 * MIB, "cpu")) {
            Job cancelled = fixture.start(hung("a", LARGE));
            until(() -> read.contains("a"));
            cancelled.control().cancel();
            assertThat(cancelled.failure()).isEqualTo(Code.CANCELLED);
            assertThat(fixture.start(hung("b", LARGE), Duration.ofMillis(200)).failure())
                    .isEqualTo(Code.TIMEOUT);
            assertThat(fixture.host.usedBytes()).isZero();

            answers.complete(null);
            until(() -> fixture.status().usedBytes() == 0 && fixture.device.allocatedBytes.get() == 0);
        }
    }

    @Test
    void aJobThatWaitsForALoadsMemoryHoldsUpOnlyOtherLoads() {
        try (var fixture = new PoolFixture(4, 100, 9 * MIB, "cpu")) {
            Job loading = fixture.start(hung("a", LARGE));
            until(() -> read.contains("a"));
            Job huge = fixture.enqueue(holding(8 * MIB));
            Job later = fixture.enqueue(hung("b", LARGE));
            assertThat(fixture.run(holding(4 * MIB)).value()).isEqualTo(1);
            assertThat(read).containsExactly("a");

            answers.complete(null);
            assertThat(List.of(loading, huge, later)).map(Job::value).containsExactly(1.0 * LARGE, 1.0, 1.0 * LARGE);
        }
    }

    @Test
    void tenantsTakeTurnsAtTheLoaders() {
        try (var fixture = new PoolFixture(1, 100, 64 * MIB, "cpu")) {
            List<Job> jobs = new ArrayList<>(List.of(fixture.start(hung("first", LARGE))));
            until(() -> read.contains("first"));
            for (String name : List.of("a1", "a2", "a3", "b1", "b2")) {
                JobControl control = new JobControl(name.substring(0, 1), Duration.ofSeconds(30), () -> {});
                jobs.add(fixture.enqueue(hung(name, LARGE), control));
            }
            answers.complete(null);
            assertThat(jobs).map(Job::value).containsOnly((double) LARGE);
            assertThat(read).containsExactly("first", "a1", "b1", "a2", "b2", "a3");
        }
    }

    private Invocation hung(String name, int size) {
        return new Ones(name, size, answers).sum();
    }

    /** A vector of int8 ones, whose read waits until storage answers. */
    private final class Ones implements TensorSource {
        private final String name;
        private final int size;
        private final CompletableFuture<Void> answered;

        Ones(String name, int size, CompletableFuture<Void> answered) {
            this.name = name;
            this.size = size;
            this.answered = answered;
        }

        Invocation sum() {
            return Graphs.plan("{'steps': [{'id': 's', 'op': 'sum', 'x': '%s'}]}".formatted(name), this);
        }

        @Override
        public Key key() {
            return new Key("tenant", name);
        }

        @Override
        public long version() {
            return 1;
        }

        @Override
        public TensorType type() {
            return new TensorType(DType.INT8, Shape.of(size));
        }

        @Override
        public void read(Sink sink) {
            read.add(name);
            answered.join();
            sink.accept(0, MemorySegment.ofArray(new byte[size]).fill((byte) 1));
        }

        @Override
        public boolean hasChangesSince(long earlier) {
            return false;
        }

        @Override
        public void readChangesSince(long earlier, Sink sink) {
            read(sink);
        }
    }
}

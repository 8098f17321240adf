package io.warpline.executor;

import static io.warpline.executor.PoolFixture.MIB;
import static io.warpline.executor.PoolFixture.holding;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.executor.PoolFixture.Job;
import io.warpline.plan.Graphs;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Who gets a lane next: between tenants, and between small jobs and large ones. */
class FairnessTest {
    private static final Invocation TINY = holding(8);
    private static final Invocation LARGE = holding(4 * MIB);

    private final CountDownLatch release = new CountDownLatch(1);
    private final List<String> started = new CopyOnWriteArrayList<>();

    @Test
    void tenantsTakeTurnsHoweverEarlyAFloodCame() {
        try (var fixture = new PoolFixture(1, 100, 256 * MIB, "cpu")) {
            fixture.stall(LARGE, release);
            List<Job> jobs = enqueue(fixture, LARGE, "a1", "a2", "a3", "a4", "b1", "b2", "c1");
            release.countDown();
            assertThat(jobs).map(Job::value).containsOnly(1.0);
            assertThat(started).containsExactly("a1", "b1", "c1", "a2", "b2", "a3", "a4");
        }
    }

    @Test
    void theyAlsoDoSoOnALaneForSmallJobs() {
        try (var fixture = new PoolFixture(2, 100, 256 * MIB, "cpu")) {
            fixture.stall(LARGE, new CountDownLatch(1));
            fixture.stall(TINY, release);
            fixture.enqueue(LARGE);
            List<Job> jobs = enqueue(fixture, TINY, "a1", "a2", "a3", "b1");
            release.countDown();
            assertThat(jobs).map(Job::value).containsOnly(1.0);
            assertThat(started).containsExactly("a1", "b1", "a2", "a3");
        }
    }

    @Test
    void aFullQueueRefusesTheFloodAndNotTheNewcomer() {
        try (var fixture = new PoolFixture(1, 3, 256 * MIB, "cpu")) {
            fixture.stall(LARGE, release);
            List<Job> flood = enqueue(fixture, TINY, "a1", "a2", "a3");
            Job newcomer = fixture.start(TINY, control("b1"));
            assertThat(flood.getLast().failure()).isEqualTo(Code.QUEUE_FULL);
            assertThat(fixture.start(TINY, control("a4")).failure()).isEqualTo(Code.QUEUE_FULL);
            assertThat(fixture.start(TINY, control("b2")).failure()).isEqualTo(Code.QUEUE_FULL);
            release.countDown();
            assertThat(List.of(newcomer, flood.get(0), flood.get(1)))
                    .map(Job::value)
                    .containsOnly(1.0);
            assertThat(started).containsExactly("a1", "b1", "a2");
        }
    }

    @Test
    void overlappingSmallJobsDoNotKeepMemoryFromALargeOne() {
        try (var fixture = new PoolFixture(4, 100, 4 * MIB + 64, "cpu")) {
            fixture.stall(holding(1024), release);
            List<Job> jobs = new ArrayList<>(enqueue(fixture, LARGE, "a-large"));
            jobs.addAll(enqueue(fixture, holding(1024), "b-small"));
            release.countDown();
            assertThat(jobs).map(Job::value).containsOnly(1.0);
            assertThat(started).containsExactly("a-large", "b-small");
        }
    }

    @Test
    void aSmallJobsHeldResultDoesNotKeepMemoryFromALargeOne() {
        Invocation ones = Graphs.steps("{'id': 'ones', 'op': 'full', 'shape': 100000, 'value': 1, 'dtype': 'int8'}");
        try (var fixture = new PoolFixture(4, 100, 4 * MIB + 64, "cpu")) {
            fixture.toHold = Set.of("ones");
            Job storing = fixture.stall(ones, release);
            List<Job> jobs = new ArrayList<>(enqueue(fixture, LARGE, "a-large"));
            jobs.addAll(enqueue(fixture, holding(1024), "b-small"));
            release.countDown();
            PoolFixture.until(() -> !started.isEmpty());
            assertThat(started).startsWith("a-large");
            assertThat(jobs).map(Job::value).containsOnly(1.0);
            assertThat(storing.value()).isEqualTo(1);
        }
    }

    @Test
    void smallJobsUseTheOtherLanesWhileNoLargeJobRuns() {
        try (var fixture = new PoolFixture(2, 100, 256 * MIB, "cpu")) {
            fixture.stall(TINY, release);
            assertThat(fixture.run(TINY).value()).isEqualTo(1);
        }
    }

    @Test
    void aLongFormulaOverLittleDataIsNoSmallJob() {
        List<String> steps =
                new ArrayList<>(List.of("{'id': 's0', 'op': 'arange', 'stop': 950000, 'dtype': 'float64'}"));
        for (int i = 1; i <= 84; i++) {
            steps.add("{'id': 's%d', 'op': '%s', 'x': 's%d'}".formatted(i, i % 2 == 0 ? "cos" : "tanh", i - 1));
        }
        steps.add("{'id': 'sum', 'op': 'sum', 'x': 's84'}");
        Invocation heavy = Graphs.steps(steps.toArray(String[]::new));
        try (var fixture = new PoolFixture(2, 100, 256 * MIB, "cpu")) {
            fixture.stall(heavy, release);
            fixture.enqueue(heavy);
            assertThat(fixture.run(TINY).value()).isEqualTo(1);
        }
    }

    @Test
    void aTenantThatHoldsEveryOrdinaryLaneDoesNotStopOthersLargeJobs() {
        try (var fixture = new PoolFixture(4, 100, 256 * MIB, "cpu")) {
            CountDownLatch never = new CountDownLatch(1);
            fixture.stall(LARGE, never, control("a1"));
            fixture.stall(LARGE, never, control("a2"));
            enqueue(fixture, LARGE, "a3");
            fixture.stall(LARGE, release, control("b1"));
            List<Job> jobs = enqueue(fixture, LARGE, "b2", "b3", "c1");
            assertThat(fixture.run(TINY).value()).isEqualTo(1);
            release.countDown();
            assertThat(jobs).map(Job::value).containsOnly(1.0);
            assertThat(started).containsExactly("a1", "a2", "b1", "b2", "c1", "b3");
        }
    }

    /** A job's tenant is the first letter of its name. */
    private JobControl control(String name) {
        return new JobControl(name.substring(0, 1), Duration.ofSeconds(30), () -> started.add(name));
    }

    private List<Job> enqueue(PoolFixture fixture, Invocation program, String... names) {
        List<Job> jobs = new ArrayList<>();
        for (String name : names) {
            jobs.add(fixture.enqueue(program, control(name)));
        }
        return jobs;
    }
}

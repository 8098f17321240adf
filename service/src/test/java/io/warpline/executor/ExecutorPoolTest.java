package io.warpline.executor;

import static io.warpline.executor.PoolFixture.MIB;
import static io.warpline.executor.PoolFixture.holding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.DeviceLostException;
import io.warpline.executor.PoolFixture.Job;
import io.warpline.memory.HostMemory;
import io.warpline.plan.Graphs;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExecutorPoolTest {
    private static final Invocation TINY = holding(8);
    private static final Invocation LARGE = holding(4 * MIB);

    private final CountDownLatch release = new CountDownLatch(1);

    @Test
    void onlyTheJobThatCanNeverFitIsRefusedAndMemoryReturnsToItsBaseline() {
        try (var fixture = new PoolFixture(4, 100, 16 * MIB, "cpu")) {
            fixture.device.cue = _ -> assertThat(fixture.device.allocatedBytes).hasValueLessThanOrEqualTo(16 * MIB);
            List<Job> jobs = Stream.generate(() -> fixture.start(holding(12 * MIB)))
                    .limit(10)
                    .toList();
            assertThatThrownBy(() -> fixture.run(holding(20 * MIB)))
                    .hasMessageContainingAll("20971520 bytes", "16777216 bytes");
            assertThat(fixture.run(TINY).value()).isEqualTo(1);
            assertThat(jobs).map(Job::value).containsOnly(1.0);
            assertIdle(fixture);
        }
    }

    @Test
    void aCancelledJobThatWaitsNeverStartsAndOneThatRunsStops() {
        try (var fixture = new PoolFixture(1, 100, 256 * MIB, "cpu")) {
            Job running = fixture.stall(LARGE, release);
            Job waiting = fixture.enqueue(TINY);
            waiting.control().cancel();
            assertThat(waiting.failure()).isEqualTo(Code.CANCELLED);
            running.control().cancel();
            assertThat(running.failure()).isEqualTo(Code.CANCELLED);
            assertThat(waiting.control().hasStarted()).isFalse();
            assertIdle(fixture);
        }
    }

    @Test
    void theTimeoutCountsTheWaitAndTheQueueIsBounded() {
        try (var fixture = new PoolFixture(1, 1, 256 * MIB, "cpu")) {
            Job running = fixture.stall(LARGE, release);
            assertThat(fixture.start(TINY, Duration.ofMillis(50)).failure()).isEqualTo(Code.TIMEOUT);
            Job waiting = fixture.enqueue(TINY);
            assertThat(fixture.start(TINY).failure()).isEqualTo(Code.QUEUE_FULL);
            release.countDown();
            assertThat(List.of(running, waiting)).map(Job::value).containsOnly(1.0);
            assertIdle(fixture);
        }
    }

    @Test
    void smallJobsPassAQueueOfLargeOnes() {
        try (var fixture = new PoolFixture(2, 100, 256 * MIB, "cpu")) {
            fixture.stall(LARGE, release);
            Job waiting = fixture.enqueue(LARGE);
            assertThat(fixture.run(TINY).value()).isEqualTo(1);
            assertThat(waiting.control().hasStarted()).isFalse();
        }
    }

    @Test
    void aJobThatWaitsForMemoryIsNotOvertakenByOneThatWouldFit() {
        try (var fixture = new PoolFixture(4, 100, 10 * MIB, "cpu")) {
            fixture.stall(LARGE, release);
            Job oldest = fixture.enqueue(holding(8 * MIB));
            Job younger = fixture.enqueue(LARGE);
            assertThat(younger.control().hasStarted()).isFalse();
            oldest.control().cancel();
            assertThat(younger.value()).isEqualTo(1);
        }
    }

    @Test
    void badDataFailsItsOwnJobAlone() {
        try (var fixture = new PoolFixture(1, 100, 256 * MIB, "cpu")) {
            assertThatThrownBy(
                            () -> fixture.run(Graphs.steps("{'id': 't', 'op': 'take', 'x': 'x', 'indices': [0, -7]}")))
                    .hasMessage("take: index -7 is out of range for an axis of extent 6; use -6 to 5.");
            fixture.device.cue = _ -> {
                throw new IllegalStateException("a fault in a kernel");
            };
            assertThatThrownBy(() -> fixture.run(TINY)).hasRootCauseMessage("a fault in a kernel");
            fixture.device.cue = _ -> {};
            assertThat(fixture.run(TINY).value()).isEqualTo(1);
            assertIdle(fixture);
        }
    }

    @Test
    void aLostDeviceFailsEveryJobAndIsReportedOnce() {
        try (var fixture = new PoolFixture(2, 100, 256 * MIB, "cuda:0")) {
            Job running = fixture.stall(LARGE, release);
            Job waiting = fixture.enqueue(LARGE);
            fixture.device.cue = _ -> {
                throw new DeviceLostException("illegal address");
            };
            assertThat(fixture.start(TINY).failure()).isEqualTo(Code.DEVICE_LOST);
            assertThat(List.of(running, waiting, fixture.start(TINY)))
                    .map(Job::failure)
                    .containsOnly(Code.DEVICE_LOST);
            assertThat(fixture.status().lost()).isTrue();
            assertThat(fixture.losses).containsExactly("cuda:0: illegal address");
        }
    }

    @Test
    void closingEndsEveryJob() {
        var fixture = new PoolFixture(1, 100, 256 * MIB, "cpu");
        List<Job> jobs = List.of(fixture.stall(LARGE, release), fixture.enqueue(LARGE));
        fixture.close();
        assertThat(jobs).map(Job::failure).containsOnly(Code.SHUTTING_DOWN);
        assertIdle(fixture);
    }

    @Test
    void autoTakesTheLeastBusyGpuAndNeverTheCpuBesideOne() {
        try (var fixture = new PoolFixture(1, 100, 256 * MIB, "cuda:0", "cuda:1", "cpu")) {
            fixture.stall(LARGE, release);
            assertThat(fixture.run(TINY).device()).isEqualTo("cuda:1");
            assertThat(fixture.pool.place("cpu", TINY).executor().device().id()).isEqualTo("cpu");
            assertThatThrownBy(() -> fixture.pool.place("cuda:2", TINY))
                    .hasMessageContaining("use auto, cuda:0, cuda:1, cpu");
        }
    }

    @Test
    void autoTakesAnyGpuThatCanRunTheJob() {
        var sizing = new ExecutorPool.Sizing(2, 100, device -> device.id().equals("cuda:0") ? 2 * MIB : 24 * MIB);
        try (var fixture = new PoolFixture(sizing, List.of(new CuedDevice("cuda:0"), new CuedDevice("cuda:1")))) {
            assertThat(fixture.run(TINY).device()).isEqualTo("cuda:0");
            assertThat(fixture.run(LARGE).device()).isEqualTo("cuda:1");
            assertThatThrownBy(() -> fixture.run(holding(25 * MIB))).hasMessageContaining("on cuda:1");
        }
    }

    @Test
    void aGpuWithNoRoomForItsLanesIsLeftOutAndNamed() {
        CuedDevice full = new CuedDevice("cuda:0");
        full.mostLanes = 3;
        var sizing = new ExecutorPool.Sizing(4, 100, _ -> 24 * MIB);
        try (var fixture = new PoolFixture(sizing, List.of(full, new CuedDevice("cuda:1"), new CuedDevice("cpu")))) {
            assertThat(fixture.run(TINY).device()).isEqualTo("cuda:1");
            assertThat(fixture.pool.summary())
                    .startsWith("Jobs run on cuda:1 (cuda:1). cuda:0 (cuda:0) is left out, because it has too little");
            assertThat(full.openLanes).hasValue(0);
        }
        try (var fixture = new PoolFixture(sizing, List.of(full, new CuedDevice("cpu")))) {
            assertThat(fixture.run(TINY).device()).isEqualTo("cpu");
        }
    }

    @Test
    void hostMemoryTellsNeverFromNotNow() {
        HostMemory host = new HostMemory(100);
        try (var first = host.openScope();
                var second = host.openScope()) {
            var held = first.allocate(60);
            assertThatThrownBy(() -> first.allocate(41)).hasMessageContainingAll("101 bytes", "100 bytes");
            assertThatThrownBy(() -> second.allocate(41)).hasMessageContaining("retry");
            first.release(held);
            assertThat(second.allocate(100).byteSize()).isEqualTo(100);
        }
        assertThat(host.usedBytes()).isZero();
    }

    private static void assertIdle(PoolFixture fixture) {
        assertThat(fixture.status().usedBytes()).isZero();
        assertThat(fixture.status().runningJobs() + fixture.status().waitingJobs())
                .isZero();
        assertThat(fixture.device.allocatedBytes).hasValue(0);
        assertThat(fixture.host.usedBytes()).isZero();
    }
}

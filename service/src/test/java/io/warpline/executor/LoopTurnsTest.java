package io.warpline.executor;

import static io.warpline.executor.PoolFixture.MIB;
import static io.warpline.executor.PoolFixture.holding;
import static io.warpline.executor.PoolFixture.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.executor.PoolFixture.Job;
import io.warpline.plan.Graphs;
import io.warpline.plan.Invocation;
import io.warpline.primitive.Elementwise;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Loops on a device that has one lane, and the jobs that want it meanwhile. */
class LoopTurnsTest {
    private static final Invocation ENDLESS = counting(Long.MAX_VALUE);

    private final PoolFixture fixture = new PoolFixture(1, 100, 64 * MIB, "cpu");

    @AfterEach
    void allThatWasPromisedComesBack() {
        until(() -> fixture.status().runningJobs() == 0);
        assertThat(fixture.status().usedBytes()).isEqualTo(fixture.status().residentBytes());
        fixture.close();
    }

    @Test
    void otherJobsGetInAndTheLoopGoesOn() {
        Job loop = running("ann");
        for (String tenant : List.of("bob", "ann")) {
            assertThat(start(holding(4 * MIB), tenant).value()).isEqualTo(1);
            assertThat(start(holding(8), tenant).value()).isEqualTo(1);
        }
        awaitProgress(loop);
        loop.control().cancel();
        assertThat(loop.failure()).isEqualTo(Code.CANCELLED);
    }

    @Test
    void theLoopsOfTwoTenantsTakeTurnsAndKeepTheirValues() {
        Job endless = running("ann");
        Job other = running("bob");
        awaitProgress(endless);
        awaitProgress(other);
        assertThat(start(counting(3000), "cy").value()).isEqualTo(3000);
        endless.control().cancel();
        assertThat(endless.failure()).isEqualTo(Code.CANCELLED);
        awaitProgress(other);
        other.control().cancel();
    }

    @Test
    void aTenantsSecondLoopWaitsForItsFirst() {
        Job first = running("ann");
        Job second = fixture.enqueue(ENDLESS, control("ann"));
        assertThat(start(holding(8), "bob").value()).isEqualTo(1);
        assertThat(second.control().hasStarted()).isFalse();
        first.control().cancel();
        awaitProgress(second);
        second.control().cancel();
    }

    @Test
    void aPausedLoopCountsNoDeviceTimeAndIsCancelledAtOnce() {
        Job loop = running("ann");
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        fixture.device.cueByPrimitive = (primitive, _) -> {
            if (primitive instanceof Elementwise fill && fill.output().dtype() == DType.INT8) {
                entered.countDown();
                while (release.getCount() > 0) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        };
        Job guest = start(holding(4 * MIB), "bob");
        until(() -> entered.getCount() == 0);
        long ownNanos = loop.control().deviceNanos();
        loop.control().cancel();
        assertThat(loop.failure()).isEqualTo(Code.CANCELLED);
        assertThat(loop.control().deviceNanos()).isPositive().isEqualTo(ownNanos);
        release.countDown();
        assertThat(guest.value()).isEqualTo(1);
    }

    @Test
    void aLoopTimesOut() {
        assertThat(fixture.start(ENDLESS, Duration.ofMillis(50)).failure()).isEqualTo(Code.TIMEOUT);
    }

    @Test
    void closingTheDeviceEndsEveryLoop() {
        List<Job> loops = List.of(running("ann"), running("bob"), running("cy"));
        fixture.close();
        assertThat(loops).extracting(Job::failure).containsOnly(Code.SHUTTING_DOWN);
    }

    private Job running(String tenant) {
        Job loop = start(ENDLESS, tenant);
        awaitProgress(loop);
        return loop;
    }

    private static void awaitProgress(Job loop) {
        long before = rounds(loop);
        until(() -> rounds(loop) > before);
    }

    private static long rounds(Job loop) {
        return loop.control()
                .loopProgress()
                .map(JobControl.LoopProgress::iterations)
                .orElse(0L);
    }

    private Job start(Invocation job, String tenant) {
        return fixture.start(job, control(tenant));
    }

    private static JobControl control(String tenant) {
        return new JobControl(tenant, Duration.ofSeconds(30), () -> {});
    }

    private static Invocation counting(long rounds) {
        return Graphs.plan("""
            {'steps': [{'id': 'count', 'op': 'loop', 'carry': {'n': 0}, 'maxIterations': %d, 'next': {'n': 'more'},
                        'steps': [{'id': 'more', 'op': 'add', 'a': 'n', 'b': 1}]}]}""".formatted(rounds));
    }
}

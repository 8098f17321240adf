package io.warpline.job;

import static io.warpline.job.JobFixture.TENANT;
import static io.warpline.job.JobFixture.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.Job.Status;
import io.warpline.memory.HostMemory;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.store.ClusterLocation;
import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database;
import io.warpline.store.tensor.Precondition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Background jobs on PostgreSQL and S3, with a second instance. */
class ClusterJobsIT extends BackgroundJobsTest {
    @Override
    StorageLocation newPlace() {
        return new ClusterLocation();
    }

    private static final String INCREMENT_FOR_A_SECOND = INCREMENT.replace("'outputs'", "'timeout': 1, 'outputs'");

    /** The job must end while storage still hangs, and whatever it left running must change nothing. */
    private void assertTimesOutAndStoresNothing(Runnable resume) {
        try (HostMemory.Scope memory = fixture.hostMemory.openScope(TENANT)) {
            assertRefused(
                    Code.TIMEOUT,
                    () -> fixture.waiting.run(
                            TENANT,
                            JobFixture.spec(INCREMENT_FOR_A_SECOND),
                            "once",
                            memory,
                            System.nanoTime(),
                            _ -> {}));
        } finally {
            resume.run();
        }
        assertSettled(fixture);
        assertThat(fixture.read("x")).containsExactly(1.0, 2.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"idempotency_keys", "tensors", "pieces", "blobs"})
    void aWaitingJobsTimeoutHoldsWhileTheDatabaseHangs(String table) {
        var locked = new CompletableFuture<Void>();
        var resume = new CompletableFuture<Void>();
        Thread.ofPlatform()
                .start(() -> fixture.storage.database().change(Database.Write.BOOKKEEPING, tx -> {
                    tx.sql("lock table " + table).update();
                    locked.complete(null);
                    resume.join();
                }));
        locked.join();

        long start = System.nanoTime();
        assertTimesOutAndStoresNothing(() -> {
            resume.complete(null);
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(8));
        });
    }

    @Test
    void aWaitingJobsTimeoutHoldsWhileTheBucketHangsOnItsStore() {
        var resume = new CompletableFuture<Void>().completeOnTimeout(null, 30, TimeUnit.SECONDS);
        fixture.observer = _ -> resume.join();

        assertTimesOutAndStoresNothing(() -> assertThat(resume.complete(null)).isTrue());
    }

    @Test
    void anInstanceClaimsOnlyWhatItsWorkersRunAndOneThatStartsLeavesThoseToIt() {
        CountDownLatch release = fixture.start().stall();
        List<String> ids =
                IntStream.range(0, 6).mapToObj(_ -> fixture.submit(DOUBLE_X)).toList();
        ids.subList(0, 2).forEach(fixture::awaitRunning);
        assertThat(fixture.count("scheduled_tasks where picked")).isEqualTo(2);

        try (JobFixture other = new JobFixture(location).start()) {
            ids.subList(2, 6).forEach(id -> assertThat(fixture.output(id, "y")).containsExactly(2.0, 4.0));
            assertThat(other.jobs.list(new Job.Filter(TENANT, Status.RUNNING, ""), null, 10))
                    .hasSize(2);
            release.countDown();
            ids.forEach(id -> assertThat(other.output(id, "y")).containsExactly(2.0, 4.0));
        }
        assertThat(fixture.count("jobs where attempt = 1")).isEqualTo(6);
    }

    /** This is what an instance finds after an outage of the database that was longer than the lease. */
    @Test
    void anInstanceThatHasJustReachedTheDatabaseWaitsForOverdueHeartbeats() {
        CountDownLatch release = fixture.start().stall();
        String id = fixture.submit(DOUBLE_X);
        fixture.awaitRunning(id);
        try (JobFixture other = new JobFixture(location)) {
            other.storage
                    .database()
                    .change(
                            Database.Write.BOOKKEEPING,
                            tx -> tx.sql("update scheduled_tasks set last_heartbeat = 0")
                                    .update());
            other.start();

            until(() -> fixture.count("scheduled_tasks where last_heartbeat = 0") == 0);
            release.countDown();
            assertThat(other.output(id, "y")).containsExactly(2.0, 4.0);
        }
        assertThat(fixture.count("jobs where attempt = 1")).isOne();
    }

    @Test
    void anInstanceWhoseDeviceHasAQueueClaimsNothing() {
        CountDownLatch release = restart(1, 16).stall();
        List<CompletableFuture<JobResult>> calls = IntStream.range(0, 2)
                .mapToObj(_ -> CompletableFuture.supplyAsync(
                        () -> fixture.run(JobFixture.spec(DOUBLE_X)), Thread.ofPlatform()::start))
                .toList();
        until(() -> fixture.pool.executors().getFirst().status().waitingJobs() == 1);
        String id = fixture.start().submit(DOUBLE_X);

        fixture.jobs.await(TENANT, id, Duration.ofMillis(600), JobFixture.MEMORY);
        assertThat(fixture.count("scheduled_tasks where picked")).isZero();

        release.countDown();
        calls.forEach(CompletableFuture::join);
        assertThat(fixture.output(id, "y")).containsExactly(2.0, 4.0);
    }

    @Test
    void anInstanceWithoutTheMemoryOrTheDeviceLeavesTheJobToOthers() {
        String needsMemory = fixture.submit(DOUBLE_X);
        String needsDevice = fixture.submit("{'steps': [{'id': 'y', 'op': 'negative', 'x': 'x'}], 'device': 'cpu'}");
        try (JobFixture other = new JobFixture(location, 4, 16, "cpu:1")) {
            other.jobs.workers().run(needsDevice);
            try (HostMemory.Scope taken = other.hostMemory.openScope(TENANT)) {
                taken.allocate(other.hostMemory.budgetBytes());
                other.jobs.workers().run(needsMemory);
            }
        }

        assertThat(fixture.job(needsMemory).problem().code()).isEqualTo(Code.MEMORY_FULL);
        assertThat(fixture.job(needsDevice).problem().code()).isEqualTo(Code.UNKNOWN_DEVICE);
        assertThat(fixture.start().output(needsMemory, "y")).containsExactly(2.0, 4.0);
        assertThat(fixture.output(needsDevice, "y")).containsExactly(-1.0, -2.0);
    }

    @Test
    void anotherInstanceSeesAJobsProgressCancelsItAndAnswersItsLongPoll() {
        fixture.start().stall();
        String id = fixture.submit("""
                {'steps': [{'id': 'r', 'op': 'reshape', 'x': 'x', 'shape': [2, 1]}, {'id': 'y', 'op': 'abs', 'x': 'r'}]}""");
        fixture.awaitRunning(id);
        CompletableFuture<Job> poll = CompletableFuture.supplyAsync(
                () -> fixture.jobs.await(TENANT, id, Duration.ofHours(1), JobFixture.MEMORY));
        try (JobFixture other = new JobFixture(location)) {
            until(() -> other.job(id).stepsDone() == 1);

            other.jobs.cancel(TENANT, id);
        }

        assertThat(poll.orTimeout(30, TimeUnit.SECONDS).join().status()).isEqualTo(Status.CANCELLED);
        until(() -> fixture.pool.executors().getFirst().status().runningJobs() == 0);
        assertSettled(fixture);
    }

    @Test
    void aPinHoldsAVersionAgainstEveryInstancesSweep() {
        String id = fixture.submit(DOUBLE_X);
        try (JobFixture other = new JobFixture(location)) {
            other.put("x", "[7]");
            other.storage.sweep();
            assertThat(other.start().output(id, "y")).containsExactly(2.0, 4.0);
        }
    }

    @Test
    void aDevicesCopyGivesWayToWhatAnotherInstanceWrote() {
        JobSpec twice = JobFixture.spec(DOUBLE_X);
        fixture.run(twice);
        try (JobFixture other = new JobFixture(location)) {
            var tensors = other.storage.tensors();
            StoreFixture.commit(
                    other.storage,
                    tensors.stageAppend(
                            tensors.info(JobFixture.key("x")),
                            Content.of(JobFixture.tensor("[3]")),
                            Precondition.NONE));
            assertThat(JobFixture.values(fixture.run(twice).outputs().get("y"))).containsExactly(2.0, 4.0, 6.0);
            StoreFixture.delete(other.storage, JobFixture.key("x"));
            assertRefused(Code.UNKNOWN_NAME, () -> fixture.run(twice));
            other.put("x", "[5, 6, 7]");
            assertThat(JobFixture.values(fixture.run(twice).outputs().get("y"))).containsExactly(10.0, 12.0, 14.0);
        }
    }

    @Test
    void oneKeySentToTwoInstancesMakesOneJob() {
        Function<JobFixture, String> submit = through -> {
            try (var claim = through.storage.keys().claim(TENANT, "key")) {
                return through.jobs
                        .submit(TENANT, JobFixture.spec(INCREMENT), JobFixture.MEMORY, claim)
                        .id();
            }
        };
        List<String> retried = new ArrayList<>();
        try (JobFixture other = new JobFixture(location)) {
            fixture.observer = step -> {
                if (step.equals("synced")) {
                    retried.add(submit.apply(other));
                }
            };
            assertThat(submit.apply(fixture)).isEqualTo(retried.getFirst());
        }
        assertThat(fixture.count("jobs")).isEqualTo(1);
    }

    @Test
    void aJobThatWouldStoreScratchIsRefusedBeforeItRuns() {
        assertRefused(
                Code.INVALID_ARGUMENT,
                () -> fixture.submit(
                        "{'steps': [{'id': 'y', 'op': 'abs', 'x': 'x'}], 'store': {'y': {'name': 'y', 'durable': false}}}"));
    }
}

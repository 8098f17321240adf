package io.warpline.job;

import static io.warpline.job.JobFixture.TENANT;
import static io.warpline.job.JobFixture.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.LogLines;
import io.warpline.backend.DeviceLostException;
import io.warpline.format.json.Json;
import io.warpline.job.Job.Status;
import io.warpline.memory.HostMemory;
import io.warpline.op.Op;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.RowWrites;
import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.TensorWrites;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database.Write;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Quota;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The tests of background jobs that run against both a data folder and a cluster. */
abstract class BackgroundJobsTest {
    /** Run twice, it would add 2. */
    static final String INCREMENT = """
            {'steps': [{'id': 'y', 'op': 'add', 'a': 'x', 'b': 1}], 'outputs': ['y'], 'store': {'y': 'x'}}""";

    static final String DOUBLE_X = "{'steps': [{'id': 'y', 'op': 'multiply', 'a': 'x', 'b': 2}]}";

    StorageLocation location;
    JobFixture fixture;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        location = newPlace();
        fixture = new JobFixture(location);
        fixture.put("x", "[1, 2]");
    }

    @AfterEach
    void close() {
        if (fixture != null) {
            fixture.close();
        }
    }

    JobFixture restart() {
        return restart(4, 16);
    }

    JobFixture restart(int lanes, int maxWaiting) {
        fixture.close();
        fixture = new JobFixture(location, lanes, maxWaiting);
        return fixture;
    }

    static void assertRefused(Code code, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code));
    }

    /** Nothing is held for jobs that have ended, but their outputs. */
    static void assertSettled(JobFixture fixture) {
        until(() -> {
            fixture.storage.sweep();
            return fixture.count("blobs")
                    == fixture.count("pieces where retired is null")
                            + fixture.count("jobs where outputs_blob is not null");
        });
        assertThat(fixture.count("pins")
                        + fixture.count("scheduled_tasks")
                        + fixture.count("tenants where open_jobs <> 0"))
                .isZero();
        assertThat(fixture.count("""
                        tenants t where record_bytes
                            <> (select coalesce(sum(record_bytes), 0) from jobs where tenant = t.tenant)
                             + (select coalesce(sum(record_bytes), 0) from idempotency_keys where tenant = t.tenant)""")).isZero();
        until(() -> fixture.hostMemory.usedBytes() == 0);
    }

    @Test
    void everyOpsExampleGivesInTheBackgroundWhatItGivesAtOnce() {
        fixture.start();
        for (Op op : Catalogue.ops()) {
            JobSpec spec = JobFixture.READER.readCall(
                    op, Json.read(op.example(), JobFixture.MEMORY).fields(), null);
            String id = fixture.submit(spec);
            var expected = fixture.run(spec).outputs();
            assertThat(fixture.finish(id).status()).as(op.name()).isEqualTo(Status.SUCCEEDED);
            assertThat(fixture.jobs
                            .result(TENANT, id, JobFixture.MEMORY)
                            .outputTypes()
                            .keySet())
                    .containsExactlyElementsOf(expected.keySet());
            fixture.jobs
                    .outputs(TENANT, id, expected.keySet(), JobFixture.MEMORY)
                    .forEach((name, output) -> {
                        assertThat(output.type()).isEqualTo(expected.get(name).type());
                        assertThat(output.data().mismatch(expected.get(name).data()))
                                .as(op.name())
                                .isEqualTo(-1);
                    });
        }
        assertSettled(fixture);
    }

    @Test
    void theQueueIsCountedAndEachEndAndRequeueIsLogged() {
        try (LogLines log = new LogLines()) {
            assertThat(fixture.jobs.queueStatus()).isEqualTo(new QueueStatus(0, 0, Duration.ZERO));
            fixture.start().stall();
            List<String> ids = IntStream.range(0, 3)
                    .mapToObj(_ -> fixture.submit(DOUBLE_X))
                    .toList();
            until(() -> fixture.jobs.queueStatus().running() == 2);
            String queued = fixture.jobs
                    .list(new Job.Filter(TENANT, Status.QUEUED, ""), null, 1)
                    .getFirst()
                    .id();
            String running =
                    ids.stream().filter(id -> !id.equals(queued)).findFirst().orElseThrow();
            fixture.ahead = Duration.ofSeconds(10);
            assertThat(fixture.jobs.queueStatus().queued()).isOne();
            assertThat(fixture.jobs.queueStatus().oldestQueued()).isGreaterThanOrEqualTo(fixture.ahead);

            fixture.jobs.cancel(TENANT, queued);
            restart().start().finish(running);

            assertThat(log.with(queued, 1)).containsExactly("Background job cancelled tenant=a job=" + queued);
            assertThat(log.with(running, 2))
                    .containsExactly(
                            "Background job requeued tenant=a job=" + running + " code=shutting_down",
                            "Background job succeeded tenant=a job=" + running);
        }
    }

    @Test
    void aTensorInsideAStepTakesNoNameThatTheJobUses() {
        fixture.put("_0", "[100]");
        String id = fixture.submit("""
                {'inputs': {'_1': {'dtype': 'int8', 'data': [20]}, '__metadata__': [3]},
                 'steps': [{'id': '_2', 'op': 'concat',
                            'arrays': ['_0', '_1', '__metadata__', {'dtype': 'int8', 'data': [4]}]}]}""");
        assertThat(restart().start().output(id, "_2")).containsExactly(100.0, 20.0, 3.0, 4.0);
    }

    @Test
    void queuedJobsReadTheVersionsThatTheyWereAcceptedWithAcrossARestart() {
        var tensors = fixture.storage.tensors();
        String beforeAppend = fixture.submit(DOUBLE_X);
        StoreFixture.commit(
                fixture.storage,
                tensors.stageAppend(
                        tensors.info(JobFixture.key("x")), Content.of(JobFixture.tensor("[3]")), Precondition.NONE));
        String beforePut = fixture.submit(DOUBLE_X);
        fixture.put("x", "[7]");
        String beforeDelete = fixture.submit(DOUBLE_X);
        StoreFixture.delete(fixture.storage, JobFixture.key("x"));
        fixture.storage.sweep();

        restart().storage.sweep();
        fixture.start();
        assertThat(fixture.output(beforeAppend, "y")).containsExactly(2.0, 4.0);
        assertThat(fixture.output(beforePut, "y")).containsExactly(2.0, 4.0, 6.0);
        assertThat(fixture.output(beforeDelete, "y")).containsExactly(14.0);
        assertSettled(fixture);
        assertThat(fixture.count("pieces")).isZero();
        until(() -> fixture.pool.executors().getFirst().status().usedBytes() == 0);
    }

    @Test
    void aRunningJobIsRequeuedByAShutdownAndStillReadsItsVersion() {
        fixture.start().stall();
        String id = fixture.submit(DOUBLE_X);
        fixture.awaitRunning(id);
        fixture.put("x", "[7]");
        fixture.storage.sweep();
        CompletableFuture<Job> poll = CompletableFuture.supplyAsync(() -> fixture.finish(id));
        fixture.jobs.stop();
        assertThat(poll.join().status().isFinished()).isFalse();
        assertThat(fixture.job(id).status()).isEqualTo(Status.QUEUED);

        assertThat(restart().start().output(id, "y")).containsExactly(2.0, 4.0);
    }

    @Test
    void aDrawKeepsItsSeedThroughARetry() {
        JobSpec spec = JobFixture.spec("{'steps': [{'id': 'y', 'op': 'random_normal', 'shape': [3]}]}");
        fixture.start().stall();
        String id = fixture.submit(spec);
        fixture.awaitRunning(id);
        fixture.jobs.stop();

        List<Double> drawn = restart().start().output(id, "y");
        long seed = spec.origin().firstSeed();
        assertThat(fixture.jobs.result(TENANT, id, JobFixture.MEMORY).notes().seeds())
                .containsExactly(Map.entry("y", seed));
        JobSpec seeded = JobFixture.spec(
                "{'steps': [{'id': 'y', 'op': 'random_normal', 'shape': [3], 'seed': %d}]}".formatted(seed));
        assertThat(drawn)
                .isEqualTo(JobFixture.values(fixture.run(seeded).outputs().get("y")));
    }

    @Test
    void anAttemptThatStallsWhileItsRerunSucceedsChangesNothing() {
        String id = fixture.submit(INCREMENT);
        long[] later = {0};
        fixture.observer = step -> {
            if (step.equals("synced")) {
                fixture.observer = _ -> {};
                fixture.jobs.workers().run(id);
                assertThat(fixture.read("x")).containsExactly(2.0, 3.0);
                later[0] = fixture.put("x", "[50]");
            }
        };
        fixture.jobs.workers().run(id);

        assertThat(fixture.storage.tensors().info(JobFixture.key("x")).version())
                .isEqualTo(later[0]);
        assertThat(fixture.output(id, "y")).containsExactly(2.0, 3.0);
        assertSettled(fixture);
    }

    @Test
    void aCancelJustBeforeTheCommitStoresNothing() {
        String id = fixture.submit(INCREMENT);
        fixture.observer = step -> {
            if (step.equals("synced")) {
                fixture.jobs.cancel(TENANT, id);
            }
        };
        fixture.jobs.workers().run(id);

        assertThat(fixture.job(id).status()).isEqualTo(Status.CANCELLED);
        assertThat(fixture.read("x")).containsExactly(1.0, 2.0);
        assertSettled(fixture);
    }

    @Test
    void aDeadlineJustBeforeTheCommitStoresNothing() {
        String id = fixture.submit(INCREMENT);
        fixture.observer = _ -> fixture.ahead = Duration.ofHours(24);
        fixture.jobs.workers().run(id);

        assertThat(fixture.job(id).problem().code()).isEqualTo(Code.TIMEOUT);
        assertThat(fixture.read("x")).containsExactly(1.0, 2.0);
    }

    @Test
    void cancelledJobsStopAndStayCancelledAfterARestart() {
        restart(1, 16).start().stall();
        String first = fixture.submit(INCREMENT);
        fixture.awaitRunning(first);
        String second = fixture.submit(INCREMENT);
        until(() -> fixture.pool.executors().getFirst().status().waitingJobs() == 1);
        assertThat(fixture.job(second).status()).isEqualTo(Status.QUEUED);
        assertRefused(Code.CONFLICT, () -> fixture.delete(first));

        fixture.jobs.cancel(TENANT, second);
        fixture.jobs.cancel(TENANT, first);
        assertSettled(fixture);
        restart().start();
        assertThat(fixture.job(first).status()).isEqualTo(Status.CANCELLED);
        assertThat(fixture.job(second).status()).isEqualTo(Status.CANCELLED);
        assertThat(fixture.job(second).startedAt()).isNull();
        assertThat(fixture.read("x")).containsExactly(1.0, 2.0);
    }

    @Test
    void storesAreAllOrNone() {
        String id = fixture.submit("""
                {'steps': [{'id': 'p', 'op': 'add', 'a': 'x', 'b': 1}, {'id': 'q', 'op': 'add', 'a': 'x', 'b': 2}],
                 'store': {'p': 'fresh', 'q': {'name': 'x', 'ifMatch': %d}}}""".formatted(fixture.put("x", "[1]")));
        fixture.put("x", "[9]");

        assertThat(fixture.start().finish(id).problem().code()).isEqualTo(Code.PRECONDITION_FAILED);
        assertThat(fixture.read("fresh")).isNull();
        assertThat(fixture.read("x")).containsExactly(9.0);
        assertSettled(fixture);
    }

    @Test
    void aQueuedJobTimesOutAndExpiresADayLater() {
        String id = fixture.submit("{'steps': [{'id': 'y', 'op': 'abs', 'x': 'x'}], 'timeout': 60}");
        fixture.ahead = Duration.ofSeconds(60);
        fixture.jobs.maintain();
        assertThat(fixture.job(id).problem().detail()).contains("timeout of 60.0 s");
        assertSettled(fixture);

        fixture.ahead = Duration.ofHours(25);
        assertRefused(Code.NOT_FOUND, () -> fixture.job(id));
        fixture.jobs.maintain();
        assertThat(fixture.count("jobs")).isZero();
    }

    @Test
    void aJobWaitsForHostMemory() {
        String id;
        try (HostMemory.Scope others = fixture.hostMemory.openScope(TENANT)) {
            others.allocate(fixture.hostMemory.budgetBytes());
            id = fixture.start().submit(DOUBLE_X);
            assertThat(fixture.jobs
                            .await(TENANT, id, Duration.ofMillis(300), JobFixture.MEMORY)
                            .status())
                    .isEqualTo(Status.QUEUED);
        }
        assertThat(fixture.output(id, "y")).containsExactly(2.0, 4.0);
    }

    @Test
    void aFullQueueOfJobsLeavesLanesToWaitingCalls() {
        fixture.start().stall();
        List<String> ids = IntStream.range(0, JobFixture.MAX_OPEN * 3 / 4)
                .mapToObj(_ -> fixture.submit(DOUBLE_X))
                .toList();
        assertRefused(Code.QUEUE_FULL, () -> fixture.submit(DOUBLE_X));
        until(() -> fixture.jobs
                        .list(new Job.Filter(TENANT, Status.RUNNING, ""), null, 10)
                        .size()
                == 2);
        fixture.awaitStalled(2);
        fixture.device.cue = _ -> {};

        assertThat(JobFixture.values(
                        fixture.run(JobFixture.spec(DOUBLE_X)).outputs().get("y")))
                .containsExactly(2.0, 4.0);
        assertThat(fixture.jobs.list(new Job.Filter(TENANT, Status.QUEUED, ""), null, 1000))
                .hasSize(ids.size() - 2);
    }

    @Test
    void afterADeviceLossJobsRunAloneAndOnlyTheCauseFails() {
        CountDownLatch release = fixture.start().stall();
        String guilty = fixture.submit(DOUBLE_X);
        fixture.awaitStalled(1);
        fixture.device.cue = _ -> {
            throw new DeviceLostException("an illegal address");
        };
        String innocent = fixture.submit(INCREMENT);
        until(() -> fixture.count("jobs where device_losses = 1 and status = 'queued'") == 2);
        String later = fixture.submit(DOUBLE_X);
        release.countDown();

        restart();
        AtomicInteger mostAtOnce = new AtomicInteger();
        fixture.device.cue = _ -> {
            LockSupport.parkNanos(100_000_000);
            mostAtOnce.accumulateAndGet(
                    fixture.pool.executors().getFirst().status().runningJobs(), Math::max);
            if (fixture.job(guilty).status() == Status.RUNNING) {
                throw new DeviceLostException("an illegal address");
            }
        };
        assertThat(fixture.start().finish(guilty).problem().code()).isEqualTo(Code.DEVICE_LOST);
        assertThat(mostAtOnce).hasValue(1);

        restart().start();
        assertThat(fixture.output(innocent, "y")).containsExactly(2.0, 3.0);
        assertThat(fixture.output(later, "y")).containsExactly(2.0, 4.0);
        assertThat(fixture.read("x")).containsExactly(2.0, 3.0);
    }

    private static final JobSpec ONE_PLUS_TWO =
            JobFixture.spec("{'steps': [{'id': 'y', 'op': 'add', 'a': 1, 'b': 2}]}");

    private List<String> submit(String tenant, int count) {
        return IntStream.range(0, count)
                .mapToObj(_ -> fixture.submit(tenant, ONE_PLUS_TWO))
                .toList();
    }

    /** A letter for each job, which is its tenant, in the order in which the queue will hand them out. */
    private String queueOrder() {
        String query = "select tenant from scheduled_tasks where picked = false order by execution_time, tenant";
        List<String> tenants = fixture.storage
                .database()
                .read(tx -> tx.sql(query).query(String.class).list());
        return String.join("", tenants);
    }

    @Test
    void aTenantsJobDoesNotWaitForAnothersBacklog() {
        CountDownLatch release = fixture.start().stall();
        List<String> backlog = submit(TENANT, 30);
        fixture.awaitStalled(2);
        String late = submit("b", 1).getFirst();
        release.countDown();

        Job job = fixture.jobs.await("b", late, Duration.ofSeconds(30), JobFixture.MEMORY);
        assertThat(backlog.stream()
                        .map(fixture::finish)
                        .filter(other -> other.startedAt().isBefore(job.startedAt())))
                .hasSizeLessThan(15);
        assertSettled(fixture);
    }

    @Test
    void aTenantsLoopsLeaveAWorkerForOthers() {
        String endless = """
            {'steps': [{'id': 'l', 'op': 'loop', 'carry': {'n': 0}, 'maxIterations': 1e18, 'next': {'n': 'more'},
                        'steps': [{'id': 'more', 'op': 'add', 'a': 'n', 'b': 1}]}]}""";
        List<String> loops = List.of(fixture.submit(endless), fixture.submit(endless));
        fixture.start();
        until(() -> loops.stream().anyMatch(id -> fixture.job(id).loop() != null));
        String other = fixture.submit("b", ONE_PLUS_TWO);
        assertThat(fixture.jobs
                        .await("b", other, Duration.ofSeconds(30), JobFixture.MEMORY)
                        .status())
                .isEqualTo(Status.SUCCEEDED);
        loops.forEach(id -> fixture.jobs.cancel(TENANT, id));
    }

    @Test
    void tenantsWithBacklogsAlternate() {
        for (String tenant : List.of("a", "b")) {
            for (int i = 0; i < 5; i++) {
                fixture.ahead = fixture.ahead.plusSeconds(1);
                submit(tenant, 1);
            }
        }

        assertThat(queueOrder()).isEqualTo("aababababb");
    }

    @Test
    void aJobThatHadToWaitGetsATurnBehindAnothersBacklog() {
        String delayed = submit("b", 1).getFirst();
        fixture.ahead = Duration.ofSeconds(1);
        submit("a", 5);
        fixture.storage
                .database()
                .change(
                        Write.BOOKKEEPING,
                        tx -> JobQueue.release(tx, delayed, Instant.now().plusSeconds(60)));
        fixture.jobs.maintain();
        assertThat(queueOrder()).isEqualTo("aaaaab");

        fixture.ahead = Duration.ofMinutes(2);
        fixture.jobs.maintain();
        assertThat(queueOrder()).isEqualTo("aabaaa");
    }

    @Test
    void noTenantTakesAllThePlacesInTheQueue() {
        submit(TENANT, JobFixture.MAX_OPEN * 3 / 4);
        assertRefused(Code.QUEUE_FULL, () -> submit(TENANT, 1));

        submit("b", JobFixture.MAX_OPEN / 4);
        assertRefused(Code.QUEUE_FULL, () -> submit("b", 1));
    }

    @Test
    void jobsThatWaitForTheirTenantsMemoryGiveUpTheirWorkers() {
        try (HostMemory.Scope hog = fixture.hostMemory.openScope(TENANT)) {
            hog.allocate(fixture.hostMemory.budgetBytes());
            submit(TENANT, 2);
            fixture.start();
            until(() -> fixture.count("jobs where attempt > 0") == 2);

            String other = submit("b", 1).getFirst();
            assertThat(fixture.jobs
                            .await("b", other, Duration.ofSeconds(30), JobFixture.MEMORY)
                            .status())
                    .isEqualTo(Status.SUCCEEDED);
        }
    }

    /** A formula of many steps with long ids, which each of 1,000 kernels reads. Nothing is replied or stored. */
    private static String wordyJob() {
        IntFunction<String> id = step -> "s".repeat(120) + step;
        String fused = IntStream.range(0, 40)
                .mapToObj(step -> "{'id': '%s', 'op': 'abs', 'x': %s}"
                        .formatted(id.apply(step), step == 0 ? "'x'" : "'" + id.apply(step - 1) + "'"))
                .collect(Collectors.joining(","));
        String copies = String.join(",", Collections.nCopies(1000, "'" + id.apply(39) + "'"));
        return "{'steps': [%s, {'id': 'all', 'op': 'concat', 'arrays': [%s]}, {'id': 'y', 'op': 'sum', 'x': 'all'}]}"
                .formatted(fused, copies);
    }

    @Test
    void aJobsRecordIsBoundedAndCountsAgainstTheQuotaUntilItIsDeleted() {
        String first = fixture.start().submit(wordyJob());
        assertThat(fixture.output(first, "y")).containsExactly(3000.0);
        assertThat(fixture.count("jobs where length(result) between 50000 and 200000"))
                .isOne();

        fixture.storage.withQuota(new Quota(50_000));
        assertRefused(Code.QUOTA_FULL, () -> submit(TENANT, 1));
        submit("b", 1);
        fixture.delete(first);
        assertThat(fixture.output(submit(TENANT, 1).getFirst(), "y")).containsExactly(3.0);
        assertSettled(fixture);
    }

    @Test
    void aResultThatPassesTheQuotaFailsItsJob() {
        String id = fixture.submit(wordyJob());
        fixture.storage.withQuota(new Quota(50_000));

        assertThat(fixture.start().finish(id).problem())
                .extracting(Problem::code)
                .isEqualTo(Code.QUOTA_FULL);
        assertSettled(fixture);
    }

    @Test
    void aListReadsNoResultAndOneJobsIsCounted() {
        String id = fixture.start().submit(wordyJob());
        fixture.finish(id);

        assertThat(fixture.jobs.list(new Job.Filter(TENANT, null, ""), null, 10))
                .singleElement()
                .extracting(Job::device, Job::result)
                .containsExactly("cpu", null);
        try (HostMemory.Scope tiny = new HostMemory(1 << 20, 100_000).openScope(TENANT)) {
            assertRefused(Code.TOO_LARGE, () -> fixture.jobs.result(TENANT, id, tiny));
        }
    }

    @Test
    void idempotencyKeysCountAgainstTheQuotaUntilTheyExpireButNeverStopADelete() {
        fixture.storage.withQuota(new Quota(10_000));
        Consumer<String> increment = key -> fixture.waiting.run(
                TENANT, JobFixture.spec(INCREMENT), key, JobFixture.MEMORY, System.nanoTime(), _ -> {});
        assertRefused(Code.QUOTA_FULL, () -> IntStream.range(0, 50).forEach(key -> increment.accept("k" + key)));
        assertThat(fixture.read("x").getFirst()).isEqualTo(1.0 + fixture.count("idempotency_keys"));

        fixture.storage.withQuota(new Quota(1));
        try (var claim = fixture.storage.keys().claim(TENANT, "delete")) {
            new TensorWrites(fixture.storage, JobFixture.key("x"), Precondition.NONE, claim).delete();
        }

        fixture.storage.withQuota(new Quota(10_000));
        fixture.ahead = Duration.ofHours(25);
        fixture.put("x", "[1]");
        increment.accept("k0");
        assertSettled(fixture);
        assertThat(fixture.count("idempotency_keys")).isOne();
    }

    @Test
    void anUpdatesIndicesCountAgainstTheHeap() {
        HostMemory host = new HostMemory(1 << 20, 100_000);
        HostTensor indices = HostTensor.allocate(new TensorType(DType.INT64, Shape.of(2500)), JobFixture.MEMORY);
        HostTensor values = HostTensor.allocate(new TensorType(DType.FLOAT64, Shape.of(2500)), JobFixture.MEMORY);
        Consumer<HostMemory.Scope> update = memory -> new RowWrites(
                        fixture.storage,
                        JobFixture.key("x"),
                        Precondition.NONE,
                        fixture.storage.keys().claim(TENANT, null),
                        memory)
                .update(indices, values, List.of());

        try (HostMemory.Scope first = host.openScope(TENANT);
                HostMemory.Scope second = host.openScope(TENANT)) {
            update.accept(first);
            assertRefused(Code.MEMORY_FULL, () -> update.accept(second));
        }
        assertSettled(fixture);
    }

    @Test
    void aJobIsItsTenantsAlone() {
        String id = fixture.submit(DOUBLE_X);
        assertRefused(Code.NOT_FOUND, () -> fixture.jobs.await("b", id, Duration.ZERO, JobFixture.MEMORY));
        assertRefused(Code.NOT_FOUND, () -> fixture.jobs.cancel("b", id));
        assertRefused(
                Code.UNKNOWN_NAME, () -> fixture.waiting.prepare("b", JobFixture.spec(DOUBLE_X), JobFixture.MEMORY, 0));
        assertThat(fixture.jobs.list(new Job.Filter("b", null, ""), null, 10)).isEmpty();
    }
}

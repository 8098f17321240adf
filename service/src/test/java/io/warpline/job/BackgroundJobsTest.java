package io.warpline.job;

import static io.warpline.job.JobFixture.TENANT;
import static io.warpline.job.JobFixture.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.backend.DeviceLostException;
import io.warpline.executor.HostMemory;
import io.warpline.format.json.Json;
import io.warpline.job.Job.Status;
import io.warpline.op.Catalogue;
import io.warpline.op.Op;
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

/** What holds wherever jobs are kept. */
abstract class BackgroundJobsTest {
    /** Run twice, it would add 2. */
    static final String INCREMENT = """
            {'steps': [{'id': 'y', 'op': 'add', 'a': 'x', 'b': 1}], 'outputs': ['y'], 'store': {'y': 'x'}}""";

    static final String DOUBLE_X = "{'steps': [{'id': 'y', 'op': 'multiply', 'a': 'x', 'b': 2}]}";

    StorageLocation place;
    JobFixture site;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        place = newPlace();
        site = new JobFixture(place);
        site.put("x", "[1, 2]");
    }

    @AfterEach
    void close() {
        if (site != null) {
            site.close();
        }
    }

    JobFixture restart() {
        return restart(4, 16);
    }

    JobFixture restart(int lanes, int mostWaiting) {
        site.close();
        site = new JobFixture(place, lanes, mostWaiting);
        return site;
    }

    static void assertRefused(Code code, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code));
    }

    /** Nothing is held for jobs that have ended, but their outputs. */
    static void assertSettled(JobFixture site) {
        until(() -> {
            site.storage.sweep();
            return site.count("blobs")
                    == site.count("pieces where retired is null") + site.count("jobs where outputs_blob is not null");
        });
        assertThat(site.count("pins") + site.count("scheduled_tasks") + site.count("tenants where open_jobs <> 0"))
                .isZero();
        assertThat(site.count("""
                        tenants t where record_bytes
                            <> (select coalesce(sum(record_bytes), 0) from jobs where tenant = t.tenant)
                             + (select coalesce(sum(record_bytes), 0) from idempotency_keys where tenant = t.tenant)""")).isZero();
        until(() -> site.hostMemory.usedBytes() == 0);
    }

    @Test
    void everyOpsExampleGivesInTheBackgroundWhatItGivesAtOnce() {
        site.start();
        for (Op op : Catalogue.ops()) {
            JobSpec spec = JobFixture.READER.readCall(
                    op, Json.read(op.example(), JobFixture.MEMORY).fields(), null);
            String id = site.submit(spec);
            var expected = site.run(spec).outputs();
            assertThat(site.finish(id).status()).as(op.name()).isEqualTo(Status.SUCCEEDED);
            assertThat(site.jobs
                            .result(TENANT, id, JobFixture.MEMORY)
                            .outputTypes()
                            .keySet())
                    .containsExactlyElementsOf(expected.keySet());
            site.jobs.outputs(TENANT, id, expected.keySet(), JobFixture.MEMORY).forEach((name, output) -> {
                assertThat(output.type()).isEqualTo(expected.get(name).type());
                assertThat(output.data().mismatch(expected.get(name).data()))
                        .as(op.name())
                        .isEqualTo(-1);
            });
        }
        assertSettled(site);
    }

    @Test
    void aTensorInsideAStepTakesNoNameThatTheJobUses() {
        site.put("_0", "[100]");
        String id = site.submit("""
                {'inputs': {'_1': {'dtype': 'int8', 'data': [20]}, '__metadata__': [3]},
                 'steps': [{'id': '_2', 'op': 'concat',
                            'arrays': ['_0', '_1', '__metadata__', {'dtype': 'int8', 'data': [4]}]}]}""");
        assertThat(restart().start().output(id, "_2")).containsExactly(100.0, 20.0, 3.0, 4.0);
    }

    @Test
    void queuedJobsReadTheVersionsThatTheyWereAcceptedWithAcrossARestart() {
        var tensors = site.storage.tensors();
        String beforeAppend = site.submit(DOUBLE_X);
        StoreFixture.commit(
                site.storage,
                tensors.stageAppend(
                        tensors.info(JobFixture.key("x")), Content.of(JobFixture.tensor("[3]")), Precondition.NONE));
        String beforePut = site.submit(DOUBLE_X);
        site.put("x", "[7]");
        String beforeDelete = site.submit(DOUBLE_X);
        StoreFixture.delete(site.storage, JobFixture.key("x"));
        site.storage.sweep();

        restart().storage.sweep();
        site.start();
        assertThat(site.output(beforeAppend, "y")).containsExactly(2.0, 4.0);
        assertThat(site.output(beforePut, "y")).containsExactly(2.0, 4.0, 6.0);
        assertThat(site.output(beforeDelete, "y")).containsExactly(14.0);
        assertSettled(site);
        assertThat(site.count("pieces")).isZero();
        until(() -> site.pool.executors().getFirst().status().usedBytes() == 0);
    }

    @Test
    void aRunningJobIsRequeuedByAShutdownAndStillReadsItsVersion() {
        site.start().stall();
        String id = site.submit(DOUBLE_X);
        site.awaitRunning(id);
        site.put("x", "[7]");
        site.storage.sweep();
        CompletableFuture<Job> poll = CompletableFuture.supplyAsync(() -> site.finish(id));
        site.jobs.stop();
        assertThat(poll.join().status().isFinished()).isFalse();
        assertThat(site.job(id).status()).isEqualTo(Status.QUEUED);

        assertThat(restart().start().output(id, "y")).containsExactly(2.0, 4.0);
    }

    @Test
    void aDrawKeepsItsSeedThroughARetry() {
        JobSpec spec = JobFixture.spec("{'steps': [{'id': 'y', 'op': 'random_normal', 'shape': [3]}]}");
        site.start().stall();
        String id = site.submit(spec);
        site.awaitRunning(id);
        site.jobs.stop();

        List<Double> drawn = restart().start().output(id, "y");
        long seed = spec.origin().firstSeed();
        assertThat(site.jobs.result(TENANT, id, JobFixture.MEMORY).notes().seeds())
                .containsExactly(Map.entry("y", seed));
        JobSpec seeded = JobFixture.spec(
                "{'steps': [{'id': 'y', 'op': 'random_normal', 'shape': [3], 'seed': %d}]}".formatted(seed));
        assertThat(drawn).isEqualTo(JobFixture.values(site.run(seeded).outputs().get("y")));
    }

    @Test
    void anAttemptThatStallsWhileItsRerunSucceedsChangesNothing() {
        String id = site.submit(INCREMENT);
        long[] later = {0};
        site.observer = step -> {
            if (step.equals("synced")) {
                site.observer = _ -> {};
                site.jobs.workers().run(id);
                assertThat(site.read("x")).containsExactly(2.0, 3.0);
                later[0] = site.put("x", "[50]");
            }
        };
        site.jobs.workers().run(id);

        assertThat(site.storage.tensors().info(JobFixture.key("x")).version()).isEqualTo(later[0]);
        assertThat(site.output(id, "y")).containsExactly(2.0, 3.0);
        assertSettled(site);
    }

    @Test
    void aCancelJustBeforeTheCommitStoresNothing() {
        String id = site.submit(INCREMENT);
        site.observer = step -> {
            if (step.equals("synced")) {
                site.jobs.cancel(TENANT, id);
            }
        };
        site.jobs.workers().run(id);

        assertThat(site.job(id).status()).isEqualTo(Status.CANCELLED);
        assertThat(site.read("x")).containsExactly(1.0, 2.0);
        assertSettled(site);
    }

    @Test
    void aDeadlineJustBeforeTheCommitStoresNothing() {
        String id = site.submit(INCREMENT);
        site.observer = _ -> site.ahead = Duration.ofHours(24);
        site.jobs.workers().run(id);

        assertThat(site.job(id).problem().code()).isEqualTo(Code.TIMEOUT);
        assertThat(site.read("x")).containsExactly(1.0, 2.0);
    }

    @Test
    void cancelledJobsStopAndStayCancelledAfterARestart() {
        restart(1, 16).start().stall();
        String first = site.submit(INCREMENT);
        site.awaitRunning(first);
        String second = site.submit(INCREMENT);
        until(() -> site.pool.executors().getFirst().status().waitingJobs() == 1);
        assertThat(site.job(second).status()).isEqualTo(Status.QUEUED);
        assertRefused(Code.CONFLICT, () -> site.delete(first));

        site.jobs.cancel(TENANT, second);
        site.jobs.cancel(TENANT, first);
        assertSettled(site);
        restart().start();
        assertThat(site.job(first).status()).isEqualTo(Status.CANCELLED);
        assertThat(site.job(second).status()).isEqualTo(Status.CANCELLED);
        assertThat(site.job(second).startedAt()).isNull();
        assertThat(site.read("x")).containsExactly(1.0, 2.0);
    }

    @Test
    void storesAreAllOrNone() {
        String id = site.submit("""
                {'steps': [{'id': 'p', 'op': 'add', 'a': 'x', 'b': 1}, {'id': 'q', 'op': 'add', 'a': 'x', 'b': 2}],
                 'store': {'p': 'fresh', 'q': {'name': 'x', 'ifMatch': %d}}}""".formatted(site.put("x", "[1]")));
        site.put("x", "[9]");

        assertThat(site.start().finish(id).problem().code()).isEqualTo(Code.PRECONDITION_FAILED);
        assertThat(site.read("fresh")).isNull();
        assertThat(site.read("x")).containsExactly(9.0);
        assertSettled(site);
    }

    @Test
    void aQueuedJobTimesOutAndExpiresADayLater() {
        String id = site.submit("{'steps': [{'id': 'y', 'op': 'abs', 'x': 'x'}], 'timeout': 60}");
        site.ahead = Duration.ofSeconds(60);
        site.jobs.maintain();
        assertThat(site.job(id).problem().detail()).contains("timeout of 60.0 s");
        assertSettled(site);

        site.ahead = Duration.ofHours(25);
        assertRefused(Code.NOT_FOUND, () -> site.job(id));
        site.jobs.maintain();
        assertThat(site.count("jobs")).isZero();
    }

    @Test
    void aJobWaitsForHostMemory() {
        String id;
        try (HostMemory.Scope others = site.hostMemory.openScope(TENANT)) {
            others.allocate(site.hostMemory.budgetBytes());
            id = site.start().submit(DOUBLE_X);
            assertThat(site.jobs
                            .await(TENANT, id, Duration.ofMillis(300), JobFixture.MEMORY)
                            .status())
                    .isEqualTo(Status.QUEUED);
        }
        assertThat(site.output(id, "y")).containsExactly(2.0, 4.0);
    }

    @Test
    void aFullQueueOfJobsLeavesLanesToWaitingCalls() {
        site.start().stall();
        List<String> ids = IntStream.range(0, JobFixture.MOST_OPEN * 3 / 4)
                .mapToObj(_ -> site.submit(DOUBLE_X))
                .toList();
        assertRefused(Code.QUEUE_FULL, () -> site.submit(DOUBLE_X));
        until(() -> site.jobs.list(TENANT, Status.RUNNING, null, 10).size() == 2);
        site.awaitStalled(2);
        site.device.cue = _ -> {};

        assertThat(JobFixture.values(
                        site.run(JobFixture.spec(DOUBLE_X)).outputs().get("y")))
                .containsExactly(2.0, 4.0);
        assertThat(site.jobs.list(TENANT, Status.QUEUED, null, 1000)).hasSize(ids.size() - 2);
    }

    @Test
    void afterADeviceLossJobsRunAloneAndOnlyTheCauseFails() {
        CountDownLatch release = site.start().stall();
        String guilty = site.submit(DOUBLE_X);
        site.awaitStalled(1);
        site.device.cue = _ -> {
            throw new DeviceLostException("an illegal address");
        };
        String innocent = site.submit(INCREMENT);
        until(() -> site.count("jobs where device_losses = 1 and status = 'queued'") == 2);
        String later = site.submit(DOUBLE_X);
        release.countDown();

        restart();
        AtomicInteger mostAtOnce = new AtomicInteger();
        site.device.cue = _ -> {
            LockSupport.parkNanos(100_000_000);
            mostAtOnce.accumulateAndGet(
                    site.pool.executors().getFirst().status().runningJobs(), Math::max);
            if (site.job(guilty).status() == Status.RUNNING) {
                throw new DeviceLostException("an illegal address");
            }
        };
        assertThat(site.start().finish(guilty).problem().code()).isEqualTo(Code.DEVICE_LOST);
        assertThat(mostAtOnce).hasValue(1);

        restart().start();
        assertThat(site.output(innocent, "y")).containsExactly(2.0, 3.0);
        assertThat(site.output(later, "y")).containsExactly(2.0, 4.0);
        assertThat(site.read("x")).containsExactly(2.0, 3.0);
    }

    private static final JobSpec ONE_PLUS_TWO =
            JobFixture.spec("{'steps': [{'id': 'y', 'op': 'add', 'a': 1, 'b': 2}]}");

    private List<String> submit(String tenant, int count) {
        return IntStream.range(0, count)
                .mapToObj(_ -> site.submit(tenant, ONE_PLUS_TWO))
                .toList();
    }

    /** A letter for each job, which is its tenant, in the order in which the queue will hand them out. */
    private String queueOrder() {
        String query = "select tenant from scheduled_tasks where picked = false order by execution_time, tenant";
        List<String> tenants = site.storage
                .database()
                .read(tx -> tx.sql(query).query(String.class).list());
        return String.join("", tenants);
    }

    @Test
    void aTenantsJobDoesNotWaitForAnothersBacklog() {
        CountDownLatch release = site.start().stall();
        List<String> backlog = submit(TENANT, 30);
        site.awaitStalled(2);
        String late = submit("b", 1).getFirst();
        release.countDown();

        Job job = site.jobs.await("b", late, Duration.ofSeconds(30), JobFixture.MEMORY);
        assertThat(backlog.stream()
                        .map(site::finish)
                        .filter(other -> other.startedAt().isBefore(job.startedAt())))
                .hasSizeLessThan(15);
        assertSettled(site);
    }

    @Test
    void tenantsWithBacklogsAlternate() {
        for (String tenant : List.of("a", "b")) {
            for (int i = 0; i < 5; i++) {
                site.ahead = site.ahead.plusSeconds(1);
                submit(tenant, 1);
            }
        }

        assertThat(queueOrder()).isEqualTo("aababababb");
    }

    @Test
    void aJobThatHadToWaitGetsATurnBehindAnothersBacklog() {
        String delayed = submit("b", 1).getFirst();
        site.ahead = Duration.ofSeconds(1);
        submit("a", 5);
        site.storage
                .database()
                .change(
                        Write.BOOKKEEPING,
                        tx -> JobQueue.release(tx, delayed, Instant.now().plusSeconds(60)));
        site.jobs.maintain();
        assertThat(queueOrder()).isEqualTo("aaaaab");

        site.ahead = Duration.ofMinutes(2);
        site.jobs.maintain();
        assertThat(queueOrder()).isEqualTo("aabaaa");
    }

    @Test
    void noTenantTakesAllThePlacesInTheQueue() {
        submit(TENANT, JobFixture.MOST_OPEN * 3 / 4);
        assertRefused(Code.QUEUE_FULL, () -> submit(TENANT, 1));

        submit("b", JobFixture.MOST_OPEN / 4);
        assertRefused(Code.QUEUE_FULL, () -> submit("b", 1));
    }

    @Test
    void jobsThatWaitForTheirTenantsMemoryGiveUpTheirWorkers() {
        try (HostMemory.Scope hog = site.hostMemory.openScope(TENANT)) {
            hog.allocate(site.hostMemory.budgetBytes());
            submit(TENANT, 2);
            site.start();
            until(() -> site.count("jobs where attempt > 0") == 2);

            String other = submit("b", 1).getFirst();
            assertThat(site.jobs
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
        String first = site.start().submit(wordyJob());
        assertThat(site.output(first, "y")).containsExactly(3000.0);
        assertThat(site.count("jobs where length(result) between 50000 and 200000"))
                .isOne();

        site.storage.withQuota(new Quota(50_000));
        assertRefused(Code.QUOTA_FULL, () -> submit(TENANT, 1));
        submit("b", 1);
        site.delete(first);
        assertThat(site.output(submit(TENANT, 1).getFirst(), "y")).containsExactly(3.0);
        assertSettled(site);
    }

    @Test
    void aResultThatPassesTheQuotaFailsItsJob() {
        String id = site.submit(wordyJob());
        site.storage.withQuota(new Quota(50_000));

        assertThat(site.start().finish(id).problem()).extracting(Problem::code).isEqualTo(Code.QUOTA_FULL);
        assertSettled(site);
    }

    @Test
    void aListReadsNoResultAndOneJobsIsCounted() {
        String id = site.start().submit(wordyJob());
        site.finish(id);

        assertThat(site.jobs.list(TENANT, null, null, 10))
                .singleElement()
                .extracting(Job::device, Job::result)
                .containsExactly("cpu", null);
        try (HostMemory.Scope tiny = new HostMemory(1 << 20, 100_000).openScope(TENANT)) {
            assertRefused(Code.TOO_LARGE, () -> site.jobs.result(TENANT, id, tiny));
        }
    }

    @Test
    void idempotencyKeysCountAgainstTheQuotaUntilTheyExpireButNeverStopADelete() {
        site.storage.withQuota(new Quota(10_000));
        Consumer<String> increment = key -> site.waiting.run(
                TENANT, JobFixture.spec(INCREMENT), key, JobFixture.MEMORY, System.nanoTime(), _ -> {});
        assertRefused(Code.QUOTA_FULL, () -> IntStream.range(0, 50).forEach(key -> increment.accept("k" + key)));
        assertThat(site.read("x").getFirst()).isEqualTo(1.0 + site.count("idempotency_keys"));

        site.storage.withQuota(new Quota(1));
        try (var claim = site.storage.keys().claim(TENANT, "delete")) {
            new TensorWrites(site.storage, JobFixture.key("x"), Precondition.NONE, claim).delete();
        }

        site.storage.withQuota(new Quota(10_000));
        site.ahead = Duration.ofHours(25);
        site.put("x", "[1]");
        increment.accept("k0");
        assertSettled(site);
        assertThat(site.count("idempotency_keys")).isOne();
    }

    @Test
    void anUpdatesIndicesCountAgainstTheHeap() {
        HostMemory host = new HostMemory(1 << 20, 100_000);
        HostTensor indices = HostTensor.allocate(new TensorType(DType.INT64, Shape.of(2500)), JobFixture.MEMORY);
        HostTensor values = HostTensor.allocate(new TensorType(DType.FLOAT64, Shape.of(2500)), JobFixture.MEMORY);
        Consumer<HostMemory.Scope> update = memory -> new RowWrites(
                        site.storage,
                        JobFixture.key("x"),
                        Precondition.NONE,
                        site.storage.keys().claim(TENANT, null),
                        memory)
                .update(indices, values);

        try (HostMemory.Scope first = host.openScope(TENANT);
                HostMemory.Scope second = host.openScope(TENANT)) {
            update.accept(first);
            assertRefused(Code.MEMORY_FULL, () -> update.accept(second));
        }
        assertSettled(site);
    }

    @Test
    void aJobIsItsTenantsAlone() {
        String id = site.submit(DOUBLE_X);
        assertRefused(Code.NOT_FOUND, () -> site.jobs.await("b", id, Duration.ZERO, JobFixture.MEMORY));
        assertRefused(Code.NOT_FOUND, () -> site.jobs.cancel("b", id));
        assertRefused(
                Code.UNKNOWN_NAME, () -> site.waiting.prepare("b", JobFixture.spec(DOUBLE_X), JobFixture.MEMORY, 0));
        assertThat(site.jobs.list("b", null, null, 10)).isEmpty();
    }
}

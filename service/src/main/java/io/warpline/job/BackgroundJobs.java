package io.warpline.job;

import io.warpline.job.Job.Status;
import io.warpline.job.webhook.JobEnd;
import io.warpline.job.webhook.WebhookPolicy;
import io.warpline.job.webhook.Webhooks;
import io.warpline.memory.HostMemory;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.PeriodicTasks;
import io.warpline.store.Storage;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Accepts, lists and cancels background jobs. Once accepted, a job survives a crash, and takes effect once. */
public final class BackgroundJobs {
    /**
     * The bounds on background jobs.
     *
     * @param workers how many run at once
     * @param maxOpen how many may be queued or running
     * @param tenants how many tenants share those places, which changes with the keys
     * @param retention how long one is kept after its end
     * @param grace how long those that run may go on when the service is told to stop
     */
    public record Sizing(int workers, long maxOpen, IntSupplier tenants, Duration retention, Duration grace) {
        /**
         * The queue places reserved for each tenant. Together they are half of all, and the rest are first come, first
         * served.
         */
        long reservedPerTenant(int among) {
            return Math.min(Math.max(1, maxOpen / (2L * among)), maxOpen / among);
        }
    }

    private static final int BATCH = 256;
    private static final Duration CLUSTER_POLL = Duration.ofMillis(50);

    /** The heap that a result takes for each of its characters, as text and once it is parsed. */
    private static final int RESULT_HEAP_FACTOR = 8;

    private final Database database;
    private final InstantSource clock;
    private final JobRecords records;
    private final JobBlobs blobs;
    private final Workers workers;
    private final BlockedJobs blocked;
    private final Webhooks webhooks;
    private final JobIntake intake;
    private final LongPolls longPolls = new LongPolls();
    private final PeriodicTasks maintenance = new PeriodicTasks();

    /** Requeues the jobs that the last process was running, unless other instances may be. None runs until {@link #start}. */
    public BackgroundJobs(
            JobRunner runner,
            HostMemory hostMemory,
            Storage storage,
            InstantSource clock,
            Sizing sizing,
            WebhookPolicy policy) {
        this.database = storage.database();
        this.clock = clock;
        this.records = new JobRecords(storage.tensors(), clock, sizing.retention, this::ended);
        this.blobs = new JobBlobs(storage);
        var context =
                new Attempt.Context(runner, hostMemory, storage, records, blobs, new LoopWorkerLimit(sizing), clock);
        this.workers = new Workers(context, sizing.workers, sizing.grace);
        this.blocked = new BlockedJobs(storage, records, clock, workers::wake);
        this.webhooks = new Webhooks(database, policy, clock);
        this.intake = new JobIntake(context, sizing, blocked, webhooks);
        if (!database.isShared()) {
            database.change(Write.FREEING, records::requeueAll);
        }
    }

    public void start() {
        workers.start();
        blocked.start();
        webhooks.start();
        maintenance.repeat("upkeep of jobs", PeriodicTasks.USUAL_DELAY, this::maintain);
        if (database.isShared()) {
            maintenance.repeat("watch on other instances", CLUSTER_POLL, this::pollOtherInstances);
        }
    }

    /** Answers the long polls, lets running jobs finish for a while, and requeues the rest. */
    public void stop() {
        longPolls.releaseAll();
        maintenance.close();
        blocked.stop();
        workers.drain();
        webhooks.stop();
    }

    /** Validates a job, and returns once the job, its inputs and its pins on stored tensors and programs are durable. */
    public Job submit(String tenant, JobSpec spec, HostAllocator memory, Claim claim) {
        return intake.submit(tenant, spec, memory, claim);
    }

    /**
     * Checks a job's {@code after} and {@code webhook} as {@link #submit} does.
     *
     * @return the job for a dry run to plan. With an {@code after} it has no conditions, which wait for its end.
     */
    public JobSpec checkForDryRun(String tenant, JobSpec spec) {
        return intake.checkForDryRun(tenant, spec);
    }

    /** The job, once it has ended or {@code wait} has passed. */
    public Job await(String tenant, String id, Duration wait, HostAllocator memory) {
        try (LongPolls.Poll poll = longPolls.open(id)) {
            Job job = read(tenant, id, memory);
            if (!job.status().isFinished() && wait.isPositive()) {
                poll.await(wait);
                job = read(tenant, id, memory);
            }
            return job;
        }
    }

    private Job read(String tenant, String id, HostAllocator memory) {
        JobRow row = database.read(tx -> require(tx, tenant, id));
        if (row.job().status() != Status.SUCCEEDED) {
            return withProgress(row);
        }
        memory.useHeap(RESULT_HEAP_FACTOR * row.recordBytes());
        return row.job().withResult(database.read(tx -> records.result(tx, id)).orElseThrow(() -> notFound(id)));
    }

    /** Newest first, from the first that is older than the job {@code before}. */
    public List<Job> list(Job.Filter filter, @Nullable String before, int limit) {
        return database.read(tx -> records.list(tx, filter, before, limit)).stream()
                .map(this::withProgress)
                .toList();
    }

    /** The tenant whose job this is, for the operator, who names a job by its id alone. */
    public String tenantOf(String id) {
        return database.read(tx -> records.find(tx, id))
                .orElseThrow(() -> notFound(id))
                .tenant();
    }

    public QueueStatus queueStatus() {
        return database.read(records::queueStatus);
    }

    private Job withProgress(JobRow row) {
        return row.isOpen() ? row.job().withProgress(workers.stepsDone(row), workers.loopProgress(row)) : row.job();
    }

    /** Once this returns, the job stores nothing. Cancelling it again changes nothing. */
    public Job cancel(String tenant, String id) {
        return database.write(Write.FREEING, tx -> {
            JobRow row = lock(tx, tenant, id);
            if (row.isOpen()) {
                records.cancel(tx, row, workers.stepsDone(row));
            } else if (row.job().status() != Status.CANCELLED) {
                throw new Problem(
                        Code.CONFLICT,
                        "the job %s has already %s, so there is nothing to cancel."
                                .formatted(id, row.job().status()));
            }
            return require(tx, tenant, id).job();
        });
    }

    /** Forgets a job, unless the claim's key shows that this request already did. */
    public void delete(String tenant, String id, Claim claim) {
        claim.changeOnce("delete job " + id, Write.FREEING, tx -> delete(tx, tenant, id));
    }

    private void delete(Transaction tx, String tenant, String id) {
        JobRow row = lock(tx, tenant, id);
        if (row.isOpen()) {
            throw new Problem(
                    Code.CONFLICT,
                    "the job %s is %s; cancel it first, with POST /v1/jobs/%s/cancel."
                            .formatted(id, row.job().status(), id));
        }
        records.delete(tx, row);
    }

    /** The result of a job that has succeeded. Any other job is refused. */
    public JobSummary result(String tenant, String id, HostAllocator memory) {
        Job job = read(tenant, id, memory);
        if (job.result() == null) {
            throw new Problem(
                    Code.CONFLICT,
                    job.status().isFinished()
                            ? "the job %s has no outputs: its status is %s. GET /v1/jobs/%s says more."
                                    .formatted(id, job.status(), id)
                            : "the job %s is %s; wait for it with GET /v1/jobs/%s?wait=60."
                                    .formatted(id, job.status(), id));
        }
        return job.result();
    }

    /** Some of the outputs that its {@link #result} lists. */
    public SequencedMap<String, HostTensor> outputs(
            String tenant, String id, Collection<String> names, HostAllocator memory) {
        return blobs.readOutputs(database.read(tx -> require(tx, tenant, id)), names, memory)
                .orElseThrow(() -> notFound(id));
    }

    private JobRow require(Transaction tx, String tenant, String id) {
        return records.find(tx, id).filter(row -> row.tenant().equals(tenant)).orElseThrow(() -> notFound(id));
    }

    private JobRow lock(Transaction tx, String tenant, String id) {
        return records.lock(tx, id).filter(row -> row.tenant().equals(tenant)).orElseThrow(() -> notFound(id));
    }

    private static Problem notFound(String id) {
        return new Problem(
                Code.NOT_FOUND,
                "there is no background job %s; it may have expired. GET /v1/jobs lists them."
                        .formatted(Problem.quote(id)));
    }

    private void ended(Transaction tx, JobRow row, Status status, @Nullable Problem problem, @Nullable String webhook) {
        blocked.noteEnd(tx, row, status);
        if (webhook != null) {
            Code error = problem == null ? null : problem.code();
            webhooks.add(
                    tx, row.tenant(), webhook, new JobEnd(row.id(), row.job().name(), status.toString(), error));
        }
        tx.afterCommit(() -> {
            workers.abandon(row.id());
            longPolls.finished(row.id());
        });
    }

    /** Fails the jobs whose time is up, wherever they are in the queue, and forgets those that have expired. */
    void maintain() {
        workers.updatePause();
        while (database.read(records::needUpkeep)) {
            database.change(
                    Write.FREEING,
                    tx -> records.overdue(tx, BATCH).stream()
                            .sorted(Comparator.comparing(JobRow::tenant))
                            .forEach(row -> records.fail(tx, row, workers.stepsDone(row), Attempt.timedOut(row))));
            database.change(
                    Write.FREEING,
                    tx -> records.expired(tx, BATCH).stream()
                            .sorted(Comparator.comparing(JobRow::tenant))
                            .forEach(row -> records.delete(tx, row)));
        }
        JobQueue.readmitDelayed(database, clock.instant());
        if (database.isShared()) {
            workers.confirmContact();
            workers.compareWithRecords();
        }
    }

    /** Answers the long polls for jobs that ended on other instances, with one query for them all. */
    private void pollOtherInstances() {
        workers.updatePause();
        Set<String> ids = new HashSet<>(longPolls.watchedIds());
        if (!ids.isEmpty()) {
            database.read(tx -> records.findOpen(tx, ids)).forEach(row -> ids.remove(row.id()));
            ids.forEach(longPolls::finished);
        }
    }

    Workers workers() {
        return workers;
    }
}

package io.warpline.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.executor.JobControl.LoopProgress;
import io.warpline.job.Job.Status;
import io.warpline.job.log.Traces;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.db.RecordJson;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.NameFilter;
import io.warpline.store.tensor.TensorStore;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The SQL for background jobs. Each change to a job also updates the queue, the pins and the blobs. */
final class JobRecords {
    /** Acts on a job's end, in the transaction that records it. The job's row and its tenant's are locked. */
    interface EndListener {
        void ended(Transaction tx, JobRow row, Status status, @Nullable Problem problem, @Nullable String webhook);
    }

    private static final Duration DEFAULT_TIMEOUT = Duration.ofDays(1);

    /** About what a row takes besides its texts, with its indexes and its place in the queue. */
    private static final int ROW_BYTES = 512;

    private static final int PIN_BYTES = 256;

    private static final String ROWS = """
            select tenant, id, status, attempt, device_losses, steps, steps_done, loop_progress, created_at, deadline, started_at,
                   finished_at, request_blob, outputs_blob, problem, device, record_bytes, traceparent,
                   name, after_ids, blocked_by, webhook is not null as has_webhook
            from jobs\s""";

    private static final String BY_ID = ROWS + "where id = ? and (finished_at is null or finished_at > ?)";

    private final TensorStore tensors;
    private final InstantSource clock;
    private final Duration retention;
    private final EndListener onEnd;

    JobRecords(TensorStore tensors, InstantSource clock, Duration retention, EndListener onEnd) {
        this.tensors = tensors;
        this.clock = clock;
        this.retention = retention;
        this.onEnd = onEnd;
    }

    /** Finds a job of any tenant, since the queue knows a job by its id alone. */
    Optional<JobRow> find(Transaction tx, String id) {
        return tx.sql(BY_ID).params(id, expiryCutoff()).query(this::row).optional();
    }

    /** As {@link #find}, for a write that will change it. */
    Optional<JobRow> lock(Transaction tx, String id) {
        return tx.locking(BY_ID).params(id, expiryCutoff()).query(this::row).optional();
    }

    /** Those of some jobs that exist. */
    List<JobRow> findAll(Transaction tx, Collection<String> ids) {
        return tx.sql(ROWS + "where id in (:ids) and (finished_at is null or finished_at > :cutoff)")
                .param("ids", ids)
                .param("cutoff", expiryCutoff())
                .query(this::row)
                .list();
    }

    /** Those of some jobs that are open. */
    List<JobRow> findOpen(Transaction tx, Collection<String> ids) {
        return findAll(tx, ids).stream().filter(JobRow::isOpen).toList();
    }

    /** The job, locked, if it is open and this attempt is still its latest. */
    Optional<JobRow> findOwned(Transaction tx, String id, long attempt) {
        return lock(tx, id).filter(row -> row.isOpen() && row.attempt() == attempt);
    }

    /** Newest first, from the first that is older than the job {@code before}. */
    List<JobRow> list(Transaction tx, Job.Filter filter, @Nullable String before, int limit) {
        return tx.sql(ROWS + "where (finished_at is null or finished_at > :cutoff)"
                        + (filter.tenant() == null ? "" : " and tenant = :tenant")
                        + (filter.status() == null ? "" : " and status = :status")
                        + (filter.namePart().isEmpty() ? "" : " and folded_name like :name escape '!'")
                        + (before == null ? "" : " and id < :before")
                        + " order by id desc limit :limit")
                .param("tenant", filter.tenant())
                .param("status", String.valueOf(filter.status()))
                .param("name", new NameFilter("", filter.namePart()).likePattern())
                .param("before", before)
                .param("cutoff", expiryCutoff())
                .param("limit", limit)
                .query(this::row)
                .list();
    }

    /** Whether {@link #overdue} or {@link #expired} would find any. */
    boolean needUpkeep(Transaction tx) {
        return tx.isTrue("""
                        select exists (select 1 from jobs where finished_at is null and deadline <= ?)
                            or exists (select 1 from jobs where finished_at <= ?)""", clock.millis(), expiryCutoff());
    }

    List<JobRow> overdue(Transaction tx, int limit) {
        return tx.locking(ROWS + "where finished_at is null and deadline <= ? order by deadline limit ?")
                .params(clock.millis(), limit)
                .query(this::row)
                .list();
    }

    List<JobRow> expired(Transaction tx, int limit) {
        return tx.locking(ROWS + "where finished_at <= ? limit ?")
                .params(expiryCutoff(), limit)
                .query(this::row)
                .list();
    }

    /** What the reply calls the values that a job's document lists as outputs. */
    List<String> outputNames(Transaction tx, String id) {
        String names = text(tx, "output_names", id).orElseThrow();
        return names.isEmpty()
                ? List.of()
                : Stream.of(names.split(",", -1))
                        .map(name -> URLDecoder.decode(name, UTF_8))
                        .toList();
    }

    /** Empty if the job has not succeeded, or has been deleted. */
    Optional<JobSummary> result(Transaction tx, String id) {
        return text(tx, "result", id).map(json -> RecordJson.read(json, JobSummary.class));
    }

    private static Optional<String> text(Transaction tx, String column, String id) {
        return tx.sql("select " + column + " from jobs where id = ?")
                .param(id)
                .query(String.class)
                .optional();
    }

    /** Each tenant's open jobs, from counters. Counting rows would slow each submission as the queue grew. */
    Map<String, Long> countOpen(Transaction tx) {
        Map<String, Long> open = new HashMap<>();
        tx.sql("select tenant, open_jobs from tenants where open_jobs > 0").query(row -> {
            open.put(row.getString("tenant"), row.getLong("open_jobs"));
        });
        return open;
    }

    /** Reads only the running jobs and each tenant's oldest queued one that is not blocked, so a long queue does not slow it. */
    QueueStatus queueStatus(Transaction tx) {
        return tx.sql("""
                        select sum(open_jobs) as open_jobs,
                               sum((select count(*) from jobs where tenant = t.tenant and status = 'running')) as running,
                               min((select created_at from jobs where tenant = t.tenant and status = 'queued'
                                    and blocked_by is null order by id limit 1)) as oldest
                        from tenants t where t.open_jobs > 0""")
                .query((row, number) -> {
                    Instant oldest = instant(row, "oldest");
                    return new QueueStatus(
                            row.getLong("open_jobs") - row.getLong("running"),
                            row.getLong("running"),
                            oldest == null ? Duration.ZERO : Duration.between(oldest, clock.instant()));
                })
                .single();
    }

    /**
     * Adds a job's row, and leaves it to the caller to queue it or block it.
     *
     * @param pins how many stored tensors and programs it reads
     * @param unpinnedNames the stored tensors that it will pin later, if it has an {@code after}
     */
    void add(Transaction tx, Job job, JobSpec spec, int pins, Set<String> unpinnedNames, String requestBlob) {
        // A program's outputs may have any names, commas included.
        String outputs = spec.outputs().keySet().stream()
                .map(name -> URLEncoder.encode(name, UTF_8))
                .collect(Collectors.joining(","));
        String unpinned = unpinnedNames.isEmpty() ? null : RecordJson.write(unpinnedNames);
        String webhook = spec.tracking().webhook();
        Duration timeout = Objects.requireNonNullElse(spec.options().timeout(), DEFAULT_TIMEOUT);
        long bytes = lastingBytes(job)
                + outputs.length()
                + bytesOf(unpinned)
                + bytesOf(webhook)
                + (long) PIN_BYTES * (pins + unpinnedNames.size() + job.after().size());
        count(tx, job.tenant(), 1, bytes);
        tx.sql("""
                        insert into jobs (tenant, id, status, attempt, device_losses, steps, steps_done,
                                          created_at, deadline, output_names, request_blob, record_bytes, traceparent,
                                          name, folded_name, after_ids, unpinned_names, webhook)
                        values (?, ?, 'queued', 0, 0, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""")
                .params(job.tenant(), job.id(), job.steps())
                .params(
                        job.createdAt().toEpochMilli(),
                        job.createdAt().plus(timeout).toEpochMilli())
                .params(outputs, requestBlob, bytes)
                .param(Traces.currentTraceparent())
                .param(job.name())
                .param(job.name() == null ? null : job.name().toLowerCase(Locale.ROOT))
                .param(joined(job.after()))
                .param(unpinned)
                .param(webhook)
                .update();
    }

    /** What a job's row counts for from its start until it is forgotten. It has its name twice. */
    private static long lastingBytes(Job job) {
        return ROW_BYTES + 2 * bytesOf(job.name()) + bytesOf(joined(job.after()));
    }

    private static long bytesOf(@Nullable String text) {
        return text == null ? 0 : text.getBytes(UTF_8).length;
    }

    /** Records which jobs a blocked job still waits for. With none, it is blocked no longer. */
    void noteBlockedBy(Transaction tx, String id, List<String> ids) {
        tx.sql("update jobs set blocked_by = ? where id = ?")
                .param(joined(ids))
                .param(id)
                .update();
    }

    Set<String> unpinnedNames(Transaction tx, String id) {
        return text(tx, "unpinned_names", id)
                .map(json -> Set.of(RecordJson.read(json, String[].class)))
                .orElse(Set.of());
    }

    /** Changes both of a tenant's counters in one statement, since its row stays locked until the commit. */
    private static void count(Transaction tx, String tenant, int openJobs, long recordBytes) {
        tx.sql("""
                        insert into tenants (tenant, last_tick, open_jobs, record_bytes) values (?, 0, ?, ?)
                        on conflict (tenant) do update set open_jobs = tenants.open_jobs + excluded.open_jobs,
                            record_bytes = tenants.record_bytes + excluded.record_bytes""").params(tenant, openJobs, recordBytes).update();
    }

    /** Begins an attempt at an open job, which takes it from any earlier one that is still running. */
    Optional<JobRow> beginAttempt(Transaction tx, String id) {
        tx.sql(
                        "update jobs set attempt = attempt + 1, status = 'queued', steps_done = 0, loop_progress = null where id = ? and finished_at is null")
                .param(id)
                .update();
        return find(tx, id).filter(JobRow::isOpen);
    }

    void markRunning(Transaction tx, JobRow row, Instant startedAt) {
        tx.sql("""
                        update jobs set status = 'running', started_at = ?, problem = null
                        where id = ? and attempt = ? and finished_at is null""").params(startedAt.toEpochMilli(), row.id(), row.attempt()).update();
    }

    /** Records an attempt's progress for the other instances of a cluster, which cannot see the attempt. */
    void noteProgress(Transaction tx, JobRow row, int stepsDone, @Nullable LoopProgress loop) {
        tx.sql("update jobs set steps_done = ?, loop_progress = ? where id = ? and attempt = ? and finished_at is null")
                .param(stepsDone)
                .param(loop == null ? null : RecordJson.write(loop))
                .params(row.id(), row.attempt())
                .update();
    }

    void countDeviceLoss(Transaction tx, JobRow row) {
        tx.sql("update jobs set device_losses = device_losses + 1 where id = ?")
                .param(row.id())
                .update();
    }

    /**
     * Ends an attempt, and leaves the job for another.
     *
     * @param due when to try again; until then the job shows the cause. If it is null, the job keeps its old turn.
     */
    void requeue(Transaction tx, JobRow row, Problem cause, @Nullable Instant due) {
        tx.sql("""
                        update jobs set status = 'queued', attempt = attempt + 1, steps_done = 0, started_at = null, problem = ?
                        where id = ?""").param(due == null ? null : json(cause)).param(row.id()).update();
        JobQueue.release(tx, row.id(), due);
        tx.afterCommit(() -> JobLog.requeued(row, cause));
    }

    /** Requeues every picked job, at start-up. This process holds the folder's lock, so whoever picked them is dead. */
    void requeueAll(Transaction tx) {
        for (String id : JobQueue.releaseAll(tx)) {
            tx.sql("update jobs set status = 'queued', steps_done = 0, started_at = null where id = ?")
                    .param(id)
                    .update();
            find(tx, id).ifPresent(row -> tx.afterCommit(() -> JobLog.recovered(row)));
        }
    }

    void succeed(Transaction tx, JobRow row, JobSummary result, @Nullable String outputsBlob) {
        tx.sql("update jobs set device = ?, result = ?, outputs_blob = ? where id = ?")
                .param(result.device())
                .param(RecordJson.write(result))
                .param(outputsBlob)
                .param(row.id())
                .update();
        finish(tx, row, Status.SUCCEEDED, row.job().steps(), null);
    }

    void fail(Transaction tx, JobRow row, int stepsDone, Problem problem) {
        finish(tx, row, Status.FAILED, stepsDone, problem);
    }

    void cancel(Transaction tx, JobRow row, int stepsDone) {
        finish(tx, row, Status.CANCELLED, stepsDone, null);
    }

    private void finish(Transaction tx, JobRow row, Status status, int stepsDone, @Nullable Problem problem) {
        String saved = json(problem);
        String webhook = row.hasWebhook() ? text(tx, "webhook", row.id()).orElse(null) : null;
        long bytes = tx.sql("""
                        update jobs set status = ?, steps_done = ?, problem = ?, finished_at = ?, request_blob = null,
                            blocked_by = null, unpinned_names = null, webhook = null,
                            record_bytes = ? + length(output_names) + coalesce(length(result), 0)
                        where id = ? and finished_at is null returning record_bytes""")
                .params(status.toString(), stepsDone)
                .param(saved)
                .params(clock.millis(), lastingBytes(row.job()) + (saved == null ? 0 : saved.length()), row.id())
                .query(Long.class)
                .optional()
                .orElseThrow(() -> new IllegalStateException("the job " + row.id() + " has already ended"));
        count(tx, row.tenant(), -1, bytes - row.recordBytes());
        release(tx, row.requestBlob());
        tensors.unpin(tx, row.id());
        JobQueue.remove(tx, row.id());
        tx.afterCommit(() -> JobLog.ended(row, status, problem));
        onEnd.ended(tx, row, status, problem, webhook);
    }

    /** Forgets a job that has ended. */
    void delete(Transaction tx, JobRow row) {
        tx.sql("delete from jobs where id = ?").param(row.id()).update();
        count(tx, row.tenant(), 0, -row.recordBytes());
        release(tx, row.outputsBlob());
    }

    private static void release(Transaction tx, @Nullable String blob) {
        if (blob != null) {
            Blobs.release(tx, blob);
        }
    }

    private long expiryCutoff() {
        return clock.millis() - retention.toMillis();
    }

    private JobRow row(ResultSet row, int number) throws SQLException {
        Instant finishedAt = instant(row, "finished_at");
        Status status = Status.valueOf(row.getString("status").toUpperCase(Locale.ROOT));
        String loop = row.getString("loop_progress");
        Job job = new Job(
                row.getString("tenant"),
                row.getString("id"),
                row.getString("name"),
                ids(row.getString("after_ids")),
                ids(row.getString("blocked_by")),
                status,
                row.getInt("steps"),
                row.getInt("steps_done"),
                loop == null || status != Status.RUNNING ? null : RecordJson.read(loop, LoopProgress.class),
                Instant.ofEpochMilli(row.getLong("created_at")),
                instant(row, "started_at"),
                finishedAt,
                finishedAt == null ? null : finishedAt.plus(retention),
                row.getString("device"),
                null,
                problem(row.getString("problem")));
        return new JobRow(
                job,
                row.getLong("attempt"),
                row.getInt("device_losses"),
                Instant.ofEpochMilli(row.getLong("deadline")),
                row.getLong("record_bytes"),
                row.getString("request_blob"),
                row.getString("outputs_blob"),
                row.getString("traceparent"),
                row.getBoolean("has_webhook"));
    }

    private static @Nullable String joined(List<String> ids) {
        return ids.isEmpty() ? null : String.join(",", ids);
    }

    private static List<String> ids(@Nullable String joined) {
        return joined == null ? List.of() : List.of(joined.split(",", -1));
    }

    static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        return row.getObject(column) == null ? null : Instant.ofEpochMilli(row.getLong(column));
    }

    private static @Nullable String json(@Nullable Problem problem) {
        return problem == null ? null : RecordJson.write(SavedProblem.of(problem));
    }

    private static @Nullable Problem problem(@Nullable String json) {
        return json == null ? null : RecordJson.read(json, SavedProblem.class).toProblem();
    }
}

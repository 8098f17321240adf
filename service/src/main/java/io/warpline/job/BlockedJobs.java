package io.warpline.job;

import static java.util.stream.Collectors.toMap;

import io.warpline.job.Job.Status;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.PeriodicTasks;
import io.warpline.store.Storage;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job out of the queue until the jobs in its {@code after} have succeeded, and fails it if one does not.
 *
 * <p>A job's end only notes its outcome in the rows of those that wait for it. Each of them is then settled in a
 * transaction of its own. So ending a job locks no other job, and a failure passes down a chain of any length. All
 * changes to those rows are made under the tenant's lock.
 */
final class BlockedJobs {
    private static final int BATCH = 256;

    /** @param outcome the status that the needed job ended with; null while it is open */
    private record Dependency(String needs, @Nullable String outcome) {
        boolean hasFailed() {
            return outcome != null && !outcome.equals(Status.SUCCEEDED.toString());
        }
    }

    private final Storage storage;
    private final JobRecords records;
    private final InstantSource clock;
    private final Runnable onQueued;
    private final PeriodicTasks settling = new PeriodicTasks();

    BlockedJobs(Storage storage, JobRecords records, InstantSource clock, Runnable onQueued) {
        this.storage = storage;
        this.records = records;
        this.clock = clock;
        this.onQueued = onQueued;
    }

    void start() {
        settling.repeat("release of blocked jobs", PeriodicTasks.USUAL_DELAY, this::settleAll);
    }

    void stop() {
        settling.close();
    }

    /** The jobs that an {@code after} names, in its order. One that is not the tenant's is refused as unknown. */
    List<Job> require(Transaction tx, String tenant, List<String> after) {
        if (after.isEmpty()) {
            return List.of();
        }
        Map<String, Job> found = records.findAll(tx, after).stream()
                .filter(row -> row.tenant().equals(tenant))
                .collect(toMap(JobRow::id, JobRow::job));
        return after.stream()
                .map(id -> {
                    Job job = found.get(id);
                    if (job == null) {
                        throw Problem.invalid(
                                "after",
                                "there is no background job %s; it may have expired. GET /v1/jobs lists them."
                                        .formatted(Problem.quote(id)));
                    }
                    return job;
                })
                .toList();
    }

    /** Queues a new job, blocks it or fails it, as the jobs that it needs stand. They were read under the tenant's lock. */
    void admit(Transaction tx, Job job, List<Job> needed) {
        if (needed.isEmpty()) {
            enqueue(tx, job);
            return;
        }
        for (Job other : needed) {
            tx.sql("insert into job_dependencies (tenant, job, needs, outcome) values (?, ?, ?, ?)")
                    .params(job.tenant(), job.id(), other.id())
                    .param(other.status().isFinished() ? other.status().toString() : null)
                    .update();
        }
        settle(tx, job.id());
    }

    void noteEnd(Transaction tx, JobRow row, Status status) {
        if (!row.job().after().isEmpty()) {
            tx.sql("delete from job_dependencies where job = ?").param(row.id()).update();
        }
        int waiting = tx.sql("update job_dependencies set outcome = ? where needs = ?")
                .params(status.toString(), row.id())
                .update();
        if (waiting > 0) {
            tx.afterCommit(settling::runSoon);
        }
    }

    /** Settles every job that has news of one that it needs, whichever instance or earlier process noted it. */
    private void settleAll() {
        List<String> ids;
        do {
            ids = storage.database()
                    .read(tx -> tx.sql(
                                    "select distinct job from job_dependencies where outcome is not null order by job limit ?")
                            .param(BATCH)
                            .query((row, number) -> row.getString(1))
                            .list());
            ids.forEach(id -> storage.database().change(Write.FREEING, tx -> settle(tx, id)));
        } while (!ids.isEmpty());
    }

    private void settle(Transaction tx, String id) {
        records.lock(tx, id).ifPresent(row -> {
            tx.lockTenant(row.tenant());
            List<Dependency> dependencies = tx.sql(
                            "select needs, outcome from job_dependencies where job = ? order by needs")
                    .param(id)
                    .query((found, number) -> new Dependency(found.getString(1), found.getString(2)))
                    .list();
            // With none, another instance has settled it, or it has ended.
            if (!dependencies.isEmpty()) {
                settle(tx, row, dependencies);
            }
        });
    }

    private void settle(Transaction tx, JobRow row, List<Dependency> dependencies) {
        for (Dependency dependency : dependencies) {
            if (dependency.hasFailed()) {
                String detail = "it was to run after the job %s, whose status is %s; submit both again."
                        .formatted(dependency.needs, dependency.outcome);
                records.fail(tx, row, 0, new Problem(Code.DEPENDENCY_FAILED, detail).inField("after"));
                return;
            }
        }
        tx.sql("delete from job_dependencies where job = ? and outcome is not null")
                .param(row.id())
                .update();
        List<String> open = dependencies.stream()
                .filter(dependency -> dependency.outcome == null)
                .map(Dependency::needs)
                .toList();
        records.noteBlockedBy(tx, row.id(), open);
        if (open.isEmpty()) {
            release(tx, row);
        }
    }

    private void release(Transaction tx, JobRow row) {
        try {
            storage.tensors().pinCurrent(tx, row.tenant(), records.unpinnedNames(tx, row.id()), row.id());
        } catch (Problem refusal) {
            records.fail(tx, row, 0, refusal);
            return;
        }
        enqueue(tx, row.job());
    }

    private void enqueue(Transaction tx, Job job) {
        JobQueue.add(tx, job.tenant(), job.id(), clock.instant());
        tx.afterCommit(onQueued);
    }
}

package io.warpline.job;

import com.github.kagkarlsson.scheduler.Scheduler;
import io.warpline.executor.JobControl.LoopProgress;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs background jobs in this process. It has fewer threads than there are lanes, to leave some for synchronous jobs.
 */
final class Workers {
    private final Attempt.Context context;
    private final Database database;
    private final Scheduler scheduler;
    private final Duration grace;
    private final Optional<DatabaseContact> contact;
    private final Map<String, Attempt> attempts = new ConcurrentHashMap<>();

    /** Ordinary jobs share this lock. A job that is suspected of causing a device loss takes it, to run alone. */
    private final ReadWriteLock isolation = new ReentrantReadWriteLock(true);

    Workers(Attempt.Context context, int count, Duration grace) {
        this.grace = grace;
        this.context = context;
        this.database = context.storage().database();
        this.contact =
                context.storage().cluster().map(cluster -> new DatabaseContact(cluster.lease(), System::nanoTime));
        this.scheduler = JobQueue.newScheduler(
                context.storage(),
                count,
                grace,
                this::run,
                () -> contact.map(DatabaseContact::hasLastedALease).orElse(true),
                id -> database.read(tx -> context.records().find(tx, id)).ifPresent(JobLog::recovered));
    }

    /** Notes that the database has just answered, so that the instances have been able to send their heartbeats. */
    void confirmContact() {
        contact.ifPresent(DatabaseContact::confirm);
    }

    void start() {
        updatePause();
        scheduler.start();
    }

    void wake() {
        scheduler.triggerCheckForDueExecutions();
    }

    /**
     * Pauses the queue while the disk is full or a device is lost, since no job could succeed. It also pauses while
     * every device has a backlog, if another instance might run the job sooner.
     */
    void updatePause() {
        if (context.runner().hasLostDevice()
                || !database.hasReserve()
                || (context.hasOtherInstances() && context.runner().isBacklogged())) {
            scheduler.pause();
        } else {
            scheduler.resume();
        }
    }

    /** Runs an attempt at a job. The queue may hand out a job again while an attempt that it takes for dead goes on. */
    void run(String id) {
        Optional<Attempt> claimed = database.write(Write.BOOKKEEPING, tx -> {
            Optional<JobRow> row = context.records().beginAttempt(tx, id);
            if (row.isEmpty()) {
                JobQueue.remove(tx, id);
            }
            return row.map(open -> {
                Attempt attempt = new Attempt(
                        context,
                        open,
                        context.records().outputNames(tx, id),
                        context.storage().tensors().openPinned(tx, open.tenant(), id));
                // Listed before any later write, so that whoever ends the job finds it.
                Attempt stale = attempts.put(id, attempt);
                tx.afterRollback(() -> attempts.remove(id, attempt));
                if (stale != null) {
                    stale.control().cancel();
                }
                return attempt;
            });
        });
        claimed.ifPresent(attempt -> {
            Lock lock = attempt.isSuspect() ? isolation.writeLock() : isolation.readLock();
            lock.lock();
            try {
                attempt.run();
            } finally {
                lock.unlock();
                attempts.remove(id, attempt);
            }
            updatePause();
        });
    }

    /** A job's progress: from its attempt if it runs here, and otherwise as its instance last recorded it. */
    int stepsDone(JobRow row) {
        Attempt attempt = attempts.get(row.id());
        return attempt == null ? row.job().stepsDone() : attempt.control().stepsDone();
    }

    @Nullable
    LoopProgress loopProgress(JobRow row) {
        Attempt attempt = attempts.get(row.id());
        return attempt == null
                ? row.job().loop()
                : attempt.control().loopProgress().orElse(null);
    }

    /** Stops the attempts whose jobs another instance has ended or taken, and tells the others how far the rest are. */
    void compareWithRecords() {
        Map<String, Attempt> here = Map.copyOf(attempts);
        if (here.isEmpty()) {
            return;
        }
        Map<String, JobRow> open = database.read(tx -> context.records().findOpen(tx, here.keySet())).stream()
                .collect(Collectors.toMap(JobRow::id, row -> row));
        here.forEach((id, attempt) -> {
            JobRow row = open.get(id);
            int stepsDone = attempt.control().stepsDone();
            LoopProgress loop = attempt.control().loopProgress().orElse(null);
            if (row == null || row.attempt() > attempt.number()) {
                attempt.control().cancel();
            } else if (row.attempt() == attempt.number()
                    && (row.job().stepsDone() != stepsDone
                            || !Objects.equals(row.job().loop(), loop))) {
                database.change(Write.BOOKKEEPING, tx -> context.records().noteProgress(tx, row, stepsDone, loop));
            }
        });
    }

    /** Stops the work on a job that has ended. */
    void abandon(String id) {
        Attempt attempt = attempts.get(id);
        if (attempt != null) {
            attempt.control().cancel();
        }
    }

    /** Begins no more jobs, lets those that run finish for a while, and requeues the rest. */
    void drain() {
        Problem stopping = new Problem(Code.SHUTTING_DOWN, "the service is shutting down.");
        CompletableFuture.delayedExecutor(grace.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() ->
                        attempts.values().forEach(attempt -> attempt.control().stop(stopping)));
        scheduler.stop();
    }
}

package io.warpline.job;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import com.github.kagkarlsson.scheduler.task.FailureHandler;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.warpline.store.Storage;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import java.lang.management.ManagementFactory;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The queue of open jobs. db-scheduler picks jobs for workers and keeps their leases. This class adds, releases and
 * removes the library's rows with its own SQL, in the transaction that changes the job, so that the two cannot
 * disagree. The library's client cannot do that: it refuses to change a picked row, and knows no turns.
 *
 * <p>Tenants take turns, by start-time fair queueing. db-scheduler picks the row with the earliest {@code
 * execution_time}, so that column holds a job's {@code turn}: a virtual time, which is never later than the real one.
 * Only a job that must wait before it is tried again has a real time there.
 */
final class JobQueue {
    private static final String TASK = "job";
    private static final Duration POLL = Duration.ofSeconds(1);

    /** A cluster polls more often, since a job that another instance accepts wakes no worker here. */
    private static final Duration SHARED_POLL = Duration.ofMillis(250);

    /** A job is run again after this long without a heartbeat. The restart of an only process does not wait for that. */
    private static final Duration LEASE = Duration.ofSeconds(30);

    private static final int BEATS_PER_LEASE = 6;
    private static final Duration RETRY = Duration.ofSeconds(5);
    private static final Duration MAX_STOP = Duration.ofSeconds(10);
    private static final int CANDIDATES_PER_WORKER = 3;

    private static final int READMITTED_AT_ONCE = 256;
    private static final String WAIT_IS_OVER = "execution_time > turn and execution_time <= ? and picked = false";

    private record Delayed(String tenant, String id) {}

    private JobQueue() {}

    /**
     * Builds the scheduler, which is not yet started.
     *
     * @param run given a job's id, it ends the job or requeues it, or throws to have it tried again
     * @param trustsSilence whether a job whose heartbeats have stopped may now be taken for dead
     * @param onDead given the id of such a job, once it is requeued
     */
    static Scheduler newScheduler(
            Storage storage,
            int workers,
            Duration grace,
            Consumer<String> run,
            BooleanSupplier trustsSilence,
            Consumer<String> onDead) {
        Task<Void> task = Tasks.custom(TASK, Void.class)
                .onFailure(new FailureHandler.OnFailureRetryLater<>(RETRY))
                .onDeadExecution((dead, operations) -> {
                    if (trustsSilence.getAsBoolean()) {
                        // In its old turn, and not behind all that came since.
                        operations.reschedule(dead, dead.getExecution().getExecutionTime());
                        onDead.accept(dead.getExecution().taskInstance.getId());
                    }
                })
                .execute((instance, context) -> {
                    run.accept(instance.getId());
                    return (complete, operations) -> {};
                });
        // Each poll queues a batch of candidates and makes the last stale, so behind long jobs they would pile up.
        ThreadPoolExecutor threads = new ThreadPoolExecutor(
                workers,
                workers,
                0,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(workers * CANDIDATES_PER_WORKER),
                Thread.ofPlatform().name("background-job-", 0).daemon().factory(),
                new ThreadPoolExecutor.DiscardOldestPolicy());
        SchedulerBuilder builder = Scheduler.create(storage.database().dataSource(), task)
                .clock(storage.database().clock()::instant)
                .commitWhenAutocommitDisabled(true)
                .threads(workers)
                .executorService(threads)
                .missedHeartbeatsLimit(BEATS_PER_LEASE)
                .heartbeatInterval(
                        storage.cluster().map(Cluster::lease).orElse(LEASE).dividedBy(BEATS_PER_LEASE))
                .shutdownMaxWait(grace.plus(MAX_STOP));
        if (storage.cluster().isPresent()) {
            // It locks a job for each idle worker and no more, and looks again as soon as one is idle.
            builder.jdbcCustomization(new Postgres())
                    .schedulerName(new SchedulerName.Fixed(
                            ManagementFactory.getRuntimeMXBean().getName()))
                    .pollUsingLockAndFetch(1 - 0.5 / workers, 1)
                    .pollingInterval(SHARED_POLL);
        } else {
            builder.jdbcCustomization(new Sqlite())
                    .schedulerName(new SchedulerName.Fixed(
                            "process " + ProcessHandle.current().pid()))
                    .pollUsingFetchAndLockOnExecute(0.5, CANDIDATES_PER_WORKER)
                    .pollingInterval(POLL);
        }
        return builder.build();
    }

    /** Queues a job behind its tenant's others, and no further ahead than the second round from now. */
    static void add(Transaction tx, String tenant, String id, Instant now) {
        // Only rows that were never picked (version 1) show the current round, since a requeued row has an old turn.
        long turn = tx.sql("""
                        select (select execution_time from scheduled_tasks where picked = false and version = 1
                                order by execution_time limit 1),
                               (select max(turn) from scheduled_tasks where tenant = ?)""")
                .param(tenant)
                .query((row, number) -> row.getObject(1) == null
                        ? now.toEpochMilli()
                        : Math.min(Math.max(row.getLong(1), row.getLong(2)) + 1, now.toEpochMilli()))
                .single();
        tx.sql("""
                        insert into scheduled_tasks (task_name, task_instance, tenant, turn, execution_time, picked, version)
                        values (?, ?, ?, ?, ?, false, 1)""").params(TASK, id, tenant, turn, turn).update();
    }

    /** Puts a picked job back in the queue: not before {@code due}, or if that is null, in its old turn. */
    static void release(Transaction tx, String id, @Nullable Instant due) {
        tx.sql("""
                        update scheduled_tasks set picked = false, version = version + 1, execution_time = coalesce(?, turn)
                        where task_name = ? and task_instance = ?""")
                .param(due == null ? null : due.toEpochMilli())
                .params(TASK, id)
                .update();
    }

    /** Gives new turns to jobs whose wait is over. Behind a backlog, virtual time would never reach their real times. */
    static void readmitDelayed(Database database, Instant now) {
        List<Delayed> due = database.read(tx -> tx.sql("select tenant, task_instance from scheduled_tasks where "
                        + WAIT_IS_OVER + " order by execution_time limit ?")
                .params(now.toEpochMilli(), READMITTED_AT_ONCE)
                .query((row, number) -> new Delayed(row.getString("tenant"), row.getString("task_instance")))
                .list());
        for (Delayed job : due) {
            database.change(Write.BOOKKEEPING, tx -> {
                // With the job's row locked, nobody ends it between the two statements.
                tx.locking("select id from jobs where id = ?")
                        .param(job.id)
                        .query()
                        .listOfRows();
                int removed = tx.sql("delete from scheduled_tasks where task_name = ? and task_instance = ? and "
                                + WAIT_IS_OVER)
                        .params(TASK, job.id, now.toEpochMilli())
                        .update();
                if (removed == 1) {
                    add(tx, job.tenant, job.id, now);
                }
            });
        }
    }

    /** Puts back every job that a worker has picked, and returns their ids. */
    static List<String> releaseAll(Transaction tx) {
        return tx.sql(
                        "update scheduled_tasks set picked = false, version = version + 1 where picked = true returning task_instance")
                .query((row, number) -> row.getString(1))
                .list();
    }

    static void remove(Transaction tx, String id) {
        tx.sql("delete from scheduled_tasks where task_name = ? and task_instance = ?")
                .params(TASK, id)
                .update();
    }

    /** Makes db-scheduler store times as epoch milliseconds, as the other tables do. */
    private static final class Sqlite extends DefaultJdbcCustomization {
        Sqlite() {
            super(true);
        }

        @Override
        public String getQueryLimitPart(int limit) {
            return " limit " + limit;
        }

        @Override
        public void setInstant(PreparedStatement statement, int index, @Nullable Instant value) throws SQLException {
            statement.setObject(index, value == null ? null : value.toEpochMilli());
        }

        @Override
        public @Nullable Instant getInstant(ResultSet row, String column) throws SQLException {
            return JobRecords.instant(row, column);
        }
    }

    /** Times are as in {@link Sqlite}. Jobs are locked by a query of their own, which the limit is sure to bound. */
    private static final class Postgres extends PostgreSqlJdbcCustomization {
        Postgres() {
            super(true, true);
        }

        @Override
        public void setInstant(PreparedStatement statement, int index, @Nullable Instant value) throws SQLException {
            statement.setObject(index, value == null ? null : value.toEpochMilli());
        }

        @Override
        public @Nullable Instant getInstant(ResultSet row, String column) throws SQLException {
            return JobRecords.instant(row, column);
        }
    }
}

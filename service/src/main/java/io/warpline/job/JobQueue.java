package io.warpline.job;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import com.github.kagkarlsson.scheduler.task.FailureHandler;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.warpline.store.Cluster;
import io.warpline.store.Database;
import io.warpline.store.Transaction;
import java.lang.management.ManagementFactory;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands open jobs to workers, oldest first. db-scheduler picks them and keeps their leases. Its rows are added, given
 * back and removed here, in the transaction that changes the job, so the queue and the jobs cannot disagree.
 */
final class JobQueue {
    private static final String TASK = "job";
    private static final Duration POLL = Duration.ofSeconds(1);

    /** Shorter, since a job that another instance accepts wakes nobody here. */
    private static final Duration SHARED_POLL = Duration.ofMillis(250);

    /** A job is run again after this long without a heartbeat. The restart of an only process does not wait for that. */
    private static final Duration LEASE = Duration.ofSeconds(30);

    private static final int BEATS_A_LEASE = 6;
    private static final Duration RETRY = Duration.ofSeconds(5);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(10);
    private static final int CANDIDATES_A_WORKER = 3;

    private final Scheduler scheduler;

    /** @param run given a job's id; it ends the job or requeues it, or throws to have it tried again */
    JobQueue(Database records, int workers, Duration grace, Consumer<String> run) {
        Task<Void> task = Tasks.custom(TASK, Void.class)
                .onFailure(new FailureHandler.OnFailureRetryLater<>(RETRY))
                // In its old turn, and not behind all that came since.
                .onDeadExecution((dead, operations) ->
                        operations.reschedule(dead, dead.getExecution().getExecutionTime()))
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
                new ArrayBlockingQueue<>(workers * CANDIDATES_A_WORKER),
                Thread.ofPlatform().name("background-job-", 0).daemon().factory(),
                new ThreadPoolExecutor.DiscardOldestPolicy());
        SchedulerBuilder builder = Scheduler.create(records.dataSource(), task)
                .clock(records.clock()::instant)
                .commitWhenAutocommitDisabled(true)
                .threads(workers)
                .executorService(threads)
                .missedHeartbeatsLimit(BEATS_A_LEASE)
                .heartbeatInterval(
                        records.cluster().map(Cluster::lease).orElse(LEASE).dividedBy(BEATS_A_LEASE))
                .shutdownMaxWait(grace.plus(LONGEST_STOP));
        if (records.isShared()) {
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
                    .pollUsingFetchAndLockOnExecute(0.5, CANDIDATES_A_WORKER)
                    .pollingInterval(POLL);
        }
        scheduler = builder.build();
    }

    void start() {
        scheduler.start();
    }

    void wake() {
        scheduler.triggerCheckForDueExecutions();
    }

    void setPaused(boolean paused) {
        if (paused) {
            scheduler.pause();
        } else {
            scheduler.resume();
        }
    }

    /** Hands out no more, and waits for the workers. */
    void stop() {
        scheduler.stop();
    }

    static void add(Transaction tx, String id, Instant due) {
        tx.sql("""
                        insert into scheduled_tasks (task_name, task_instance, execution_time, picked, version)
                        values (?, ?, ?, false, 1)""").params(TASK, id, due.toEpochMilli()).update();
    }

    static void release(Transaction tx, String id, Instant due) {
        tx.sql("""
                        update scheduled_tasks set picked = false, version = version + 1, execution_time = ?
                        where task_name = ? and task_instance = ?""").params(due.toEpochMilli(), TASK, id).update();
    }

    static void releaseAll(Transaction tx) {
        tx.sql("update scheduled_tasks set picked = false, version = version + 1 where picked = true")
                .update();
    }

    static void remove(Transaction tx, String id) {
        tx.sql("delete from scheduled_tasks where task_name = ? and task_instance = ?")
                .params(TASK, id)
                .update();
    }

    /** Times are milliseconds, as in the other tables. */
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

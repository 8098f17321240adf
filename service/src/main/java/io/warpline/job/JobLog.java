package io.warpline.job;

import io.warpline.job.Job.Status;
import io.warpline.job.log.LogFields;
import io.warpline.job.log.Traces;
import io.warpline.problem.Problem;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;

/** Logs the end and each requeue of a background job. Call it once the change is committed. */
final class JobLog {
    private static final Logger LOG = LoggerFactory.getLogger(JobLog.class);

    private JobLog() {}

    static void ended(JobRow row, Status status, @Nullable Problem problem) {
        line(status == Status.FAILED ? Level.WARN : Level.INFO, row, problem).log("Background job {}", status);
    }

    static void requeued(JobRow row, Problem cause) {
        line(Level.INFO, row, cause).log("Background job requeued");
    }

    /** The job's process was killed, or was silent for a whole lease. */
    static void recovered(JobRow row) {
        line(Level.WARN, row, null).log("Background job requeued, since its process stopped");
    }

    private static LoggingEventBuilder line(Level level, JobRow row, @Nullable Problem problem) {
        return new LogFields(
                        row.tenant(),
                        row.id(),
                        row.job().name(),
                        problem == null ? null : problem.code(),
                        Traces.idOf(row.traceparent()))
                .addTo(LOG.atLevel(level));
    }
}

package io.warpline.job;

import io.warpline.problem.Problem;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A background job, as clients see it.
 *
 * @param device where it ran, if it succeeded
 * @param result what it gave, if it succeeded. A list of jobs leaves it out.
 * @param problem why it failed, or what it is waiting for if it is queued again
 */
public record Job(
        String id,
        Status status,
        int steps,
        int stepsDone,
        Instant createdAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Instant expiresAt,
        @Nullable String device,
        @Nullable JobSummary result,
        @Nullable Problem problem) {

    public enum Status {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED;

        public boolean isFinished() {
            return this != QUEUED && this != RUNNING;
        }

        /** Its name in replies and in the records. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Job accepted(String id, int steps, Instant now) {
        return new Job(id, Status.QUEUED, steps, 0, now, null, null, null, null, null, null);
    }

    Job withStepsDone(int done) {
        return new Job(id, status, steps, done, createdAt, startedAt, finishedAt, expiresAt, device, result, problem);
    }

    Job withResult(JobSummary given) {
        return new Job(
                id, status, steps, stepsDone, createdAt, startedAt, finishedAt, expiresAt, device, given, problem);
    }
}

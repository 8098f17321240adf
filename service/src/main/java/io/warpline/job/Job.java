package io.warpline.job;

import io.warpline.executor.JobControl.LoopProgress;
import io.warpline.problem.Problem;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A background job, as clients see it.
 *
 * @param loop how far its loop has come, while it runs one
 * @param device where it ran, if it succeeded
 * @param result what it gave, if it succeeded. A list of jobs leaves it out.
 * @param problem why it failed, or what it is waiting for if it is queued again
 */
public record Job(
        String id,
        Status status,
        int steps,
        int stepsDone,
        @Nullable LoopProgress loop,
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
        return new Job(id, Status.QUEUED, steps, 0, null, now, null, null, null, null, null, null);
    }

    Job withProgress(int done, @Nullable LoopProgress inLoop) {
        return new Job(
                id, status, steps, done, inLoop, createdAt, startedAt, finishedAt, expiresAt, device, result, problem);
    }

    Job withResult(JobSummary given) {
        return new Job(
                id,
                status,
                steps,
                stepsDone,
                loop,
                createdAt,
                startedAt,
                finishedAt,
                expiresAt,
                device,
                given,
                problem);
    }
}

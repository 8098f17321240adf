package io.warpline.job;

import io.warpline.executor.JobControl.LoopProgress;
import io.warpline.plan.JobSpec.Tracking;
import io.warpline.problem.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A background job, as clients see it.
 *
 * @param after the ids of the jobs that must succeed before it joins the queue
 * @param blockedBy those of them that it is still waiting for
 * @param loop how far its loop has come, while it runs one
 * @param device where it ran, if it succeeded
 * @param result what it gave, if it succeeded. A list of jobs leaves it out.
 * @param problem why it failed, or what it is waiting for if it is queued again
 */
public record Job(
        String tenant,
        String id,
        @Nullable String name,
        List<String> after,
        List<String> blockedBy,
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

    /**
     * Narrows a list of jobs. A null stands for any.
     *
     * @param namePart what their names hold, in any case. If it is empty, they need no name.
     */
    public record Filter(@Nullable String tenant, @Nullable Status status, String namePart) {}

    static Job accepted(String tenant, String id, Tracking tracking, List<String> blockedBy, int steps, Instant now) {
        return new Job(
                tenant,
                id,
                tracking.name(),
                tracking.after(),
                blockedBy,
                Status.QUEUED,
                steps,
                0,
                null,
                now,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    Job withProgress(int done, @Nullable LoopProgress inLoop) {
        return with(done, inLoop, result, problem);
    }

    Job withResult(JobSummary given) {
        return with(stepsDone, loop, given, problem);
    }

    /** The job as the operator sees it: with no result, and with only the code of its problem, which may quote data. */
    public Job withoutData() {
        Problem codeAlone =
                problem == null ? null : new Problem(problem.code(), "only the job's tenant can read the detail.");
        return with(stepsDone, loop, null, codeAlone);
    }

    private Job with(int done, @Nullable LoopProgress inLoop, @Nullable JobSummary given, @Nullable Problem cause) {
        return new Job(
                tenant,
                id,
                name,
                after,
                blockedBy,
                status,
                steps,
                done,
                inLoop,
                createdAt,
                startedAt,
                finishedAt,
                expiresAt,
                device,
                given,
                cause);
    }
}

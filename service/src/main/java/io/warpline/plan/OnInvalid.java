package io.warpline.plan;

import io.warpline.problem.Problem;

/** What a job does about a value that has no answer, such as NaN as an integer. */
public enum OnInvalid {
    /** The job fails. */
    ERROR,
    /** The job goes on with a stand-in value, and its reply has a warning. */
    WARN;

    /** The problem as a job's failure, which also says how to make it a warning. */
    static Problem refusal(Problem problem) {
        return new Problem(
                problem.code(),
                problem.detail() + " With onInvalid=warn the job goes on, with a warning.",
                problem.step(),
                problem.field());
    }
}

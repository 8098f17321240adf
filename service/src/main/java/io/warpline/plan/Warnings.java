package io.warpline.plan;

import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Applies a job's {@link OnInvalid} to the invalid values that are found before it runs, and collects the warnings. */
final class Warnings {
    private final OnInvalid onInvalid;
    private final List<Problem> found = new ArrayList<>();

    Warnings(OnInvalid onInvalid) {
        this.onInvalid = onInvalid;
    }

    /**
     * Throws the problem, or keeps it as a warning.
     *
     * @param locate adds the step and the field to a warning, as the callers do to a problem that is thrown
     */
    void report(Problem problem, UnaryOperator<Problem> locate) {
        if (onInvalid == OnInvalid.ERROR) {
            throw OnInvalid.refusal(problem);
        }
        if (found.size() < Notes.MAX_WARNINGS) {
            found.add(locate.apply(problem));
        }
    }

    List<Problem> found() {
        return found;
    }
}

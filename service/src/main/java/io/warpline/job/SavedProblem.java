package io.warpline.job;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A job's error or warning, as it is saved in the database. */
record SavedProblem(
        String code,
        String detail,
        @Nullable String step,
        @Nullable String field) {
    static SavedProblem of(Problem problem) {
        return new SavedProblem(problem.code().wireName(), problem.detail(), problem.step(), problem.field());
    }

    Problem toProblem() {
        return new Problem(Code.valueOf(code.toUpperCase(Locale.ROOT)), detail, step, field);
    }
}

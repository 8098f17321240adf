package io.warpline.job;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A job's error or warning, as it is saved in the database. */
record SavedProblem(
        String code,
        String detail,
        @Nullable String step,
        @Nullable String field,
        @Nullable Map<String, String> texts) {
    static SavedProblem of(Problem problem) {
        return new SavedProblem(
                problem.code().wireName(),
                problem.detail(),
                problem.step(),
                problem.field(),
                problem.texts().isEmpty() ? null : problem.texts());
    }

    Problem toProblem() {
        Problem problem = new Problem(Code.valueOf(code.toUpperCase(Locale.ROOT)), detail, step, field);
        for (var text :
                Objects.requireNonNullElse(texts, Map.<String, String>of()).entrySet()) {
            problem = problem.withText(text.getKey(), text.getValue());
        }
        return problem;
    }
}

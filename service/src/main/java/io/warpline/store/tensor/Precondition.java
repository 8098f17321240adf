package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A condition on the current version of a tensor or a program, from HTTP's {@code If-Match} and {@code If-None-Match}: {@code *}, or a
 * list of entity tags. A version may come without its quotes, which shells tend to remove.
 */
public record Precondition(
        @Nullable String ifMatch, @Nullable String ifNoneMatch) {
    public static final Precondition NONE = new Precondition(null, null);

    /**
     * What a condition is checked against.
     *
     * @param kind {@code tensor} or {@code program}
     * @param version empty if nothing has the name
     */
    public record Subject(String kind, String name, Optional<Long> version) {
        public static Subject tensor(String name, Optional<TensorInfo> found) {
            return new Subject("tensor", name, found.map(TensorInfo::version));
        }
    }

    /** Checks {@code If-Match} alone. */
    public void requireMatch(Subject subject) {
        if (ifMatch != null && !lists(tags(ifMatch), subject)) {
            throw failed(subject, "is not " + Problem.quote(ifMatch.replace("\"", "")));
        }
    }

    void require(String name, Optional<TensorInfo> found) {
        require(Subject.tensor(name, found));
    }

    public void require(Subject subject) {
        requireMatch(subject);
        if (excludes(subject)) {
            throw failed(subject, "If-None-Match rules out");
        }
    }

    /** Whether {@code If-None-Match} names this version. Unlike {@code If-Match}, it takes weak tags too. */
    public boolean excludes(Subject subject) {
        return ifNoneMatch != null && lists(tags(ifNoneMatch.replace("W/", "")), subject);
    }

    private static List<String> tags(String header) {
        return Arrays.stream(header.split(",", -1))
                .map(tag -> tag.strip().replace("\"", ""))
                .toList();
    }

    private static boolean lists(List<String> tags, Subject subject) {
        return subject.version
                .filter(version -> tags.contains("*") || tags.contains(version.toString()))
                .isPresent();
    }

    private static Problem failed(Subject subject, String objection) {
        String named = subject.kind + " " + Problem.quote(subject.name);
        return new Problem(
                Code.PRECONDITION_FAILED,
                subject.version
                        .map(version -> "the %s has version %d, which %s; read it again, or drop the condition."
                                .formatted(named, version, objection))
                        .orElse("there is no %s, so no version matches; put it without the condition."
                                .formatted(named)));
    }
}

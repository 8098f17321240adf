package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A condition on a tensor's current version, from HTTP's {@code If-Match} and {@code If-None-Match}: {@code *}, or a
 * list of entity tags. A version may come without its quotes, which shells tend to remove.
 */
public record Precondition(
        @Nullable String ifMatch, @Nullable String ifNoneMatch) {
    public static final Precondition NONE = new Precondition(null, null);

    /** Checks {@code If-Match} alone. */
    public void requireMatch(String name, Optional<TensorInfo> found) {
        if (ifMatch != null && !lists(tags(ifMatch), found)) {
            throw failed(name, found, "is not " + Problem.quote(ifMatch.replace("\"", "")));
        }
    }

    void require(String name, Optional<TensorInfo> found) {
        requireMatch(name, found);
        if (excludes(found)) {
            throw failed(name, found, "If-None-Match rules out");
        }
    }

    /** Whether {@code If-None-Match} names this version. Unlike {@code If-Match}, it takes weak tags too. */
    public boolean excludes(Optional<TensorInfo> found) {
        return ifNoneMatch != null && lists(tags(ifNoneMatch.replace("W/", "")), found);
    }

    private static List<String> tags(String header) {
        return Arrays.stream(header.split(",", -1))
                .map(tag -> tag.strip().replace("\"", ""))
                .toList();
    }

    private static boolean lists(List<String> tags, Optional<TensorInfo> found) {
        return found.isPresent()
                && (tags.contains("*")
                        || tags.contains(Long.toString(found.get().version())));
    }

    private static Problem failed(String name, Optional<TensorInfo> found, String objection) {
        return new Problem(
                Code.PRECONDITION_FAILED,
                found.map(info -> "the tensor %s has version %d, which %s; read it again, or drop the condition."
                                .formatted(Problem.quote(name), info.version(), objection))
                        .orElse("there is no tensor %s, so no version matches; put it without the condition."
                                .formatted(Problem.quote(name))));
    }
}

package io.warpline.plan;

import io.warpline.problem.Problem;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;

/**
 * The seeds and warnings that a reply carries beside a job's results.
 *
 * @param seeds the seed of each draw that was given none, by its step's id
 * @param warnings the problems that would have failed the job but for {@link OnInvalid#WARN}
 */
public record Notes(SequencedMap<String, Long> seeds, List<Problem> warnings) {
    /** Later warnings are dropped, which bounds the reply and a background job's record. */
    static final int MAX_WARNINGS = 100;

    public static final Notes NONE = new Notes(new LinkedHashMap<>(), List.of());

    public Notes withWarnings(List<Problem> more) {
        return more.isEmpty()
                ? this
                : new Notes(
                        seeds,
                        Stream.concat(warnings.stream(), more.stream())
                                .limit(MAX_WARNINGS)
                                .toList());
    }
}

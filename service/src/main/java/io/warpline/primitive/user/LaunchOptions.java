package io.warpline.primitive.user;

import io.warpline.primitive.Dim3;
import org.jspecify.annotations.Nullable;

/**
 * How a user's kernel is launched. The extents are within CUDA's limits, and the cluster's divide the grid's.
 *
 * @param sharedBytes dynamic shared memory
 * @param repeats how many launches are timed, each from the same inputs; null for one launch
 */
public record LaunchOptions(
        Dim3 grid,
        Dim3 block,
        Dim3 cluster,
        int sharedBytes,
        @Nullable Integer repeats,
        @Nullable Check check) {
    /** A tool of {@code compute-sanitizer}. */
    public enum Check {
        MEMCHECK,
        RACECHECK
    }
}

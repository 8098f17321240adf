package io.warpline.primitive.user;

import org.jspecify.annotations.Nullable;

/**
 * What a reply says of a user's kernel, beside what it says of every kernel.
 *
 * @param entry its name, as C++ writes it
 * @param sharedBytes static and dynamic together
 * @param occupancy the share of an SM's warps that the launch can keep resident
 */
public record KernelReport(
        String entry,
        String log,
        int registers,
        int sharedBytes,
        int spillBytes,
        @Nullable Double occupancy,
        @Nullable String printed,
        @Nullable Times times) {
    /** The most characters of a kernel's output, or of the compiler's log, that are kept. */
    public static final int MAX_TEXT = 1 << 16;

    /** The device's times for the kernel alone, without the copies of its arguments. */
    public record Times(int launches, long minNanos, long medianNanos, long maxNanos) {}
}

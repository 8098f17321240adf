package io.warpline.web.access;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/** Bounds the rate of one kind of line in the log, and counts the lines that it leaves out. */
final class LineLimit {
    static final int LINES = 20;
    static final Duration WINDOW = Duration.ofSeconds(10);

    private final LongSupplier nanoTime;
    private long windowStart;
    private int written;
    private long omitted;

    LineLimit(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        windowStart = nanoTime.getAsLong();
    }

    /** Empty if a line must be left out. Otherwise, how many were left out since the last that was written. */
    synchronized OptionalLong admit() {
        long now = nanoTime.getAsLong();
        if (now - windowStart >= WINDOW.toNanos()) {
            windowStart = now;
            written = 0;
        }
        if (written == LINES) {
            omitted++;
            return OptionalLong.empty();
        }
        written++;
        long before = omitted;
        omitted = 0;
        return OptionalLong.of(before);
    }
}

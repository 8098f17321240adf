package io.warpline.client;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** The time that a call has left. A large transfer is not cut off while it moves, since that starts the time again. */
final class Deadline {
    private static final int PROGRESS_BYTES = 256 << 10;

    private final Duration limit;
    private volatile long start = System.nanoTime();

    Deadline(Duration limit) {
        this.limit = limit;
    }

    /** Negative once the deadline has passed. */
    Duration left() {
        return limit.minusNanos(System.nanoTime() - start);
    }

    /** The same stream, which starts the time again whenever another 256 KiB have been read from it. */
    InputStream renewedBy(InputStream transfer) {
        return new FilterInputStream(transfer) {
            private long moved;

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = super.read(into, offset, length);
                moved += Math.max(count, 0);
                if (moved >= PROGRESS_BYTES) {
                    moved = 0;
                    start = System.nanoTime();
                }
                return count;
            }
        };
    }

    @Override
    public String toString() {
        return limit.toMillis() + " ms";
    }
}

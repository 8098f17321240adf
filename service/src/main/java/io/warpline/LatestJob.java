package io.warpline;

import io.warpline.executor.JobListener;
import java.time.Duration;
import org.springframework.stereotype.Component;

/** Remembers when a job last succeeded, so that the warm-up can keep out of users' way. */
@Component
class LatestJob implements JobListener {
    private static final long RECENT_NANOS = Duration.ofMillis(100).toNanos();

    private volatile long endedAt = System.nanoTime() - RECENT_NANOS;

    @Override
    public void succeeded(Success job) {
        endedAt = System.nanoTime();
    }

    boolean isRecent() {
        return System.nanoTime() - endedAt < RECENT_NANOS;
    }
}

package io.warpline.web.tomcat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;

/**
 * A socket channel that busy-polls for 0.2 ms when a read finds no bytes, in case they come at once. Otherwise they
 * wake Tomcat's poller and then a worker, which takes longer than a small job. It polls only if the client's last pause
 * was short, and only while fewer than {@code busyPollers} threads are polling.
 */
class BusyPollingChannel extends NioChannel {
    private static final long POLL_NANOS = 200_000;
    /** The longest pause that counts as short. It exceeds a poll, since a pause without one includes the wake-up. */
    private static final long SHORT_PAUSE_NANOS = 3 * POLL_NANOS;

    private final AtomicInteger freePollers;
    private boolean lastPauseWasShort;
    private boolean paused;
    private long pausedAt;

    BusyPollingChannel(SocketBufferHandler buffers, AtomicInteger freePollers) {
        super(buffers);
        this.freePollers = freePollers;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int count = super.read(into);
        if (count == 0 && !paused) {
            paused = true;
            pausedAt = now();
            count = lastPauseWasShort ? poll(into) : 0;
        }
        if (count != 0 && paused) {
            paused = false;
            lastPauseWasShort = now() - pausedAt < SHORT_PAUSE_NANOS;
        }
        return count;
    }

    private int poll(ByteBuffer into) throws IOException {
        if (freePollers.getAndUpdate(free -> Math.max(free - 1, 0)) <= 0) {
            return 0;
        }
        try {
            int count = 0;
            while (count == 0 && now() - pausedAt < POLL_NANOS) {
                Thread.onSpinWait();
                count = super.read(into);
            }
            return count;
        } finally {
            freePollers.incrementAndGet();
        }
    }

    /** The clock, which a test replaces. */
    long now() {
        return System.nanoTime();
    }
}

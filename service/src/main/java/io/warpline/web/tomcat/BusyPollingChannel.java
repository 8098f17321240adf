package io.warpline.web.tomcat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;

/**
 * A socket on which a thread that finds no bytes from a prompt client tries again for a moment before it sleeps.
 * Otherwise those bytes wake two threads in turn, which takes longer than a small job.
 */
class BusyPollingChannel extends NioChannel {
    private static final long POLL_NANOS = 200_000;
    /** Longer than a poll, since a pause that was slept through includes the waking. */
    private static final long PROMPT_NANOS = 3 * POLL_NANOS;

    private final AtomicInteger freePollers;
    private boolean prompt;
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
            pausedAt = System.nanoTime();
            count = prompt ? poll(into) : 0;
        }
        if (count != 0 && paused) {
            paused = false;
            prompt = System.nanoTime() - pausedAt < PROMPT_NANOS;
        }
        return count;
    }

    private int poll(ByteBuffer into) throws IOException {
        if (freePollers.getAndUpdate(free -> Math.max(free - 1, 0)) <= 0) {
            return 0;
        }
        try {
            int count = 0;
            while (count == 0 && System.nanoTime() - pausedAt < POLL_NANOS) {
                Thread.onSpinWait();
                count = super.read(into);
            }
            return count;
        } finally {
            freePollers.incrementAndGet();
        }
    }
}

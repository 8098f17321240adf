package io.warpline.web.tomcat;

import io.warpline.memory.Peer;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;

/**
 * A client's socket, for as long as one thread serves it. It enforces a minimum transfer rate with a token bucket: time
 * spent waiting for the client drains the bucket, and each byte refills it, up to the longest allowed pause.
 */
public final class ClientConnection implements Peer, AutoCloseable {
    private enum Waiting {
        NO,
        TO_READ,
        TO_WRITE
    }

    private final NioChannel channel;
    private final double nanosPerByte;
    private final long maxCreditNanos;
    private long creditNanos;
    private long waitingSince;
    private Runnable onRequestEnd = () -> {};
    private volatile Waiting waiting = Waiting.NO;
    private volatile boolean mayWait = true;
    private volatile boolean endedForMemory;

    ClientConnection(NioChannel channel, long minBytesPerSecond, Duration longestPause) {
        this.channel = channel;
        this.nanosPerByte = 1e9 / (double) minBytesPerSecond;
        this.maxCreditNanos = longestPause.toNanos();
        this.creditNanos = maxCreditNanos;
    }

    /** @param count what the socket's read gave, which is negative at the end of the stream */
    void afterRead(int count) throws SocketTimeoutException {
        account(count, count > 0 ? Waiting.NO : Waiting.TO_READ);
    }

    void afterWrite(int count, boolean unfinished) throws SocketTimeoutException {
        account(count, count == 0 && unfinished ? Waiting.TO_WRITE : Waiting.NO);
    }

    private void account(int count, Waiting next) throws SocketTimeoutException {
        if (waiting != Waiting.NO || next != Waiting.NO) {
            long now = System.nanoTime();
            creditNanos -= waiting == Waiting.NO ? 0 : now - waitingSince;
            waitingSince = now;
            waiting = next;
        }
        creditNanos = Math.min(creditNanos + (long) (Math.max(count, 0) * nanosPerByte), maxCreditNanos);
        if (next != Waiting.NO && (creditNanos < 0 || !mayWait)) {
            stopWaiting();
            throw new SocketTimeoutException("the client is too slow");
        }
    }

    /** From now on, a read or a write that would have to wait for the client fails. */
    public void stopWaiting() {
        mayWait = false;
    }

    @Override
    public boolean isTransferring() {
        return waiting != Waiting.NO;
    }

    /** Shutting down one direction wakes the thread that waits for it. A body's sender can still be told why. */
    @Override
    public void endTransfer() {
        endedForMemory = true;
        stopWaiting();
        try {
            switch (waiting) {
                case TO_READ -> channel.getIOChannel().shutdownInput();
                case TO_WRITE -> channel.getIOChannel().shutdownOutput();
                case NO -> {}
            }
        } catch (IOException _) {
            // The socket is closed, so the transfer has ended already.
        }
    }

    @Override
    public boolean wasEndedForMemory() {
        return endedForMemory;
    }

    /** Probes with a read. Any bytes of the client's next request stay in Tomcat's buffer for the next read. */
    @Override
    public boolean hasLeft() {
        SocketBufferHandler buffers = channel.getBufHandler();
        buffers.configureReadBufferForWrite();
        ByteBuffer unread = buffers.getReadBuffer();
        try {
            return unread.hasRemaining() && channel.read(unread) < 0;
        } catch (SocketTimeoutException _) {
            return false;
        } catch (IOException _) {
            return true;
        } finally {
            waiting = Waiting.NO;
        }
    }

    /** Runs an action once the present request no longer holds the thread, which may be well after its reply. */
    public void onRequestEnd(Runnable action) {
        onRequestEnd.run();
        onRequestEnd = action;
    }

    @Override
    public void close() {
        onRequestEnd(() -> {});
    }
}

package io.warpline.memory;

import io.warpline.backend.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Host memory for requests. Large blocks are kept for a while, since faulting fresh pages in takes longer than reading
 * a body into them. A kept block still has its bytes, so it goes only to the tenant that left it.
 */
final class BlockPool {
    private static final long SMALLEST_KEPT = 256 << 10;
    private static final int MOST_KEPT = 256;
    private static final int SIZES_AN_OCTAVE = 8;

    private record Kept(String tenant, MemorySegment block, long since) {}

    private final LongSupplier room;
    private final Duration lifetime;
    /** Oldest first. */
    private final Deque<Kept> kept = new ArrayDeque<>();

    private volatile long keptBytes;
    private boolean sweepDue;

    /** @param room the bytes of the budget that no request holds, which is all that may be kept */
    BlockPool(LongSupplier room, Duration lifetime) {
        this.room = room;
        this.lifetime = lifetime;
    }

    long keptBytes() {
        return keptBytes;
    }

    /** A block of at least {@code bytes}, which the budget already counts. */
    MemorySegment take(String tenant, long bytes) {
        MemorySegment block = bytes < SMALLEST_KEPT ? null : takeKept(tenant, rounded(bytes));
        if (keptBytes > room.getAsLong()) {
            dropOldestWhile(_ -> keptBytes > room.getAsLong());
        }
        if (block != null) {
            return block;
        }
        return bytes < SMALLEST_KEPT ? NativeMemory.allocate(bytes) : NativeMemory.map(rounded(bytes));
    }

    /** Takes back a whole block, which the budget no longer counts. */
    void give(String tenant, MemorySegment block) {
        if (block.byteSize() < SMALLEST_KEPT) {
            NativeMemory.free(block);
            return;
        }
        synchronized (this) {
            kept.add(new Kept(tenant, block, System.nanoTime()));
            keptBytes += block.byteSize();
            sweepLater();
        }
        dropOldestWhile(_ -> keptBytes > room.getAsLong() || kept.size() > MOST_KEPT);
    }

    private static long rounded(long bytes) {
        long step = Long.highestOneBit(bytes) / SIZES_AN_OCTAVE;
        return Math.ceilDiv(bytes, step) * step;
    }

    private synchronized @Nullable MemorySegment takeKept(String tenant, long bytes) {
        for (Iterator<Kept> newestFirst = kept.descendingIterator(); newestFirst.hasNext(); ) {
            Kept next = newestFirst.next();
            if (next.block.byteSize() == bytes && next.tenant.equals(tenant)) {
                newestFirst.remove();
                keptBytes -= bytes;
                return next.block;
            }
        }
        return null;
    }

    private void dropOldestWhile(Predicate<Kept> unwanted) {
        List<MemorySegment> dropped = new ArrayList<>();
        synchronized (this) {
            while (!kept.isEmpty() && unwanted.test(kept.getFirst())) {
                dropped.add(kept.removeFirst().block);
                keptBytes -= dropped.getLast().byteSize();
            }
        }
        dropped.forEach(NativeMemory::unmap);
    }

    private synchronized void sweepLater() {
        if (!sweepDue && !kept.isEmpty()) {
            sweepDue = true;
            CompletableFuture.delayedExecutor(lifetime.toNanos(), TimeUnit.NANOSECONDS)
                    .execute(this::sweep);
        }
    }

    private void sweep() {
        long now = System.nanoTime();
        dropOldestWhile(oldest -> now - oldest.since >= lifetime.toNanos());
        synchronized (this) {
            sweepDue = false;
            sweepLater();
        }
    }
}

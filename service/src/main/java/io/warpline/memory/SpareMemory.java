package io.warpline.memory;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * The part of the host's budget that is lent to data which outlasts requests and can move to the disk. It is at most half
 * of the budget, and only what no request holds. A request that needs the room has the borrower give it up.
 */
public final class SpareMemory {
    private static final int BUDGET_DIVISOR = 2;

    private final long budgetBytes;
    private final LongSupplier heldByRequests;
    private final BlockPool blocks;
    private final AtomicLong used = new AtomicLong();
    private volatile BooleanSupplier evict = () -> true;

    SpareMemory(long budgetBytes, LongSupplier heldByRequests, BlockPool blocks) {
        this.budgetBytes = budgetBytes;
        this.heldByRequests = heldByRequests;
        this.blocks = blocks;
    }

    /** Names the borrower, which gives back blocks while this {@link #isOverdrawn}, and returns false if it could not. */
    public void lendTo(BooleanSupplier evict) {
        this.evict = evict;
    }

    public long usedBytes() {
        return used.get();
    }

    /** The most that may be borrowed as things stand. */
    public long limitBytes() {
        return Math.clamp(budgetBytes - heldByRequests.getAsLong(), 0, budgetBytes / BUDGET_DIVISOR);
    }

    public boolean isOverdrawn() {
        return used.get() > limitBytes();
    }

    /** A block of at least {@code bytes}. It is lent even past the limit, and the borrower then evicts. */
    public MemorySegment take(String tenant, long bytes) {
        MemorySegment block = blocks.take(tenant, bytes);
        used.addAndGet(block.byteSize());
        return block;
    }

    /** Takes back a whole block. */
    public void give(String tenant, MemorySegment block) {
        used.addAndGet(-block.byteSize());
        blocks.give(tenant, block);
    }

    /** Gets back what requests have just come to need. Returns false if the borrower could not give it up. */
    boolean recall() {
        return used.get() == 0 || used.get() + heldByRequests.getAsLong() <= budgetBytes || evict.getAsBoolean();
    }
}

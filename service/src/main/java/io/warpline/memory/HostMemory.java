package io.warpline.memory;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The host memory that requests draw on: one {@link FairBudget} for bodies and replies, and one for the Java heap. */
public final class HostMemory {
    private static final Duration BLOCKS_KEPT_FOR = Duration.ofSeconds(5);

    /** Requests count their use by estimate, and the rest of the heap is for the service and for garbage. */
    private static final int HEAP_DIVISOR = 3;

    /** The most of the budget that one request's buffers count for, so that a tiny budget still lets a body stream. */
    private static final int BUFFERS_DIVISOR = 4;

    /** A request that holds no more than this goes on even if spare memory can't be recalled, as on a full disk. */
    private static final long SMALL_REQUEST_BYTES = 1 << 20;

    private record Block(MemorySegment whole, long bytes) {}

    private final FairBudget offHeap;
    private final FairBudget heap;
    private final BlockPool blocks;
    private final SpareMemory spare;

    public HostMemory(long budgetBytes) {
        this(budgetBytes, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR);
    }

    public HostMemory(long budgetBytes, long heapBytes) {
        this.offHeap = new FairBudget(budgetBytes);
        this.heap = new FairBudget(heapBytes);
        this.blocks = new BlockPool(() -> budgetBytes - usedBytes() - spare().usedBytes(), BLOCKS_KEPT_FOR);
        this.spare = new SpareMemory(budgetBytes, offHeap::usedBytes, blocks);
    }

    public SpareMemory spare() {
        return spare;
    }

    public long budgetBytes() {
        return offHeap.limit();
    }

    public long usedBytes() {
        return offHeap.usedBytes();
    }

    /** For the request that this thread serves, or for a background job. */
    public Scope openScope(String tenant) {
        Peer peer = Peer.current();
        return new Scope(tenant, offHeap.open(tenant, peer), heap.open(tenant, peer));
    }

    /** For brief work that is no tenant's, and so counts against no share. */
    public Scope openScope() {
        return new Scope("", offHeap.open(), heap.open());
    }

    /** The memory of one request. Closing it frees all of that, so no job may still be running on it. */
    public final class Scope implements HostAllocator, AutoCloseable {
        private final String tenant;
        private final FairBudget.Hold hold;
        private final HeapAllowance allowance;
        private final Map<Long, Block> byAddress = new HashMap<>();
        private int retainers;
        private boolean closed;

        private Scope(String tenant, FairBudget.Hold hold, FairBudget.Hold onHeap) {
            this.tenant = tenant;
            this.hold = hold;
            this.allowance = new HeapAllowance(onHeap, heap.limit());
        }

        @Override
        public synchronized MemorySegment allocate(long bytes) {
            reserve(bytes);
            MemorySegment whole;
            try {
                whole = blocks.take(tenant, bytes);
            } catch (Problem exhausted) {
                hold.give(bytes);
                throw exhausted;
            }
            byAddress.put(whole.address(), new Block(whole, bytes));
            return whole.asSlice(0, bytes);
        }

        private void reserve(long bytes) {
            if (bytes > budgetBytes() - hold.heldBytes()) {
                throw new Problem(
                        Code.TOO_LARGE,
                        "the request and its reply need %s of host memory, and the limit is %s; send or ask for less at once."
                                .formatted(Problem.bytes(hold.heldBytes() + bytes), Problem.bytes(budgetBytes())));
            }
            if (!hold.take(bytes)) {
                throw new Problem(Code.MEMORY_FULL, "other requests hold the host's memory for now; retry shortly.");
            }
            if (!spare.recall() && hold.heldBytes() > SMALL_REQUEST_BYTES) {
                hold.give(bytes);
                throw new Problem(
                        Code.MEMORY_FULL,
                        "scratch tensors hold the host's memory, and the disk has no room for them; delete some, and retry.");
            }
        }

        @Override
        public synchronized void useHeap(long bytes) {
            allowance.use(bytes);
        }

        @Override
        public synchronized void useBuffers(long bytes) {
            reserve(Math.min(bytes, budgetBytes() / BUFFERS_DIVISOR));
        }

        @Override
        public synchronized void release(MemorySegment segment) {
            Block block = byAddress.remove(segment.address());
            if (block == null) {
                throw new IllegalArgumentException(segment + " is not held by this scope");
            }
            hold.give(block.bytes);
            blocks.give(tenant, block.whole);
        }

        @Override
        public synchronized Runnable retain() {
            retainers++;
            return this::letGo;
        }

        private synchronized void letGo() {
            retainers--;
            freeIfUnused();
        }

        @Override
        public synchronized void close() {
            closed = true;
            freeIfUnused();
        }

        /** The budgets get everything back first, in steps that allocate nothing and so work on a full heap too. */
        private void freeIfUnused() {
            if (!closed || retainers > 0) {
                return;
            }
            allowance.giveBack();
            hold.close();
            for (Block block : byAddress.values()) {
                blocks.give(tenant, block.whole);
            }
            byAddress.clear();
        }
    }
}

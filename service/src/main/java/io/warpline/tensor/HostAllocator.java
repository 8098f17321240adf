package io.warpline.tensor;

import java.lang.foreign.MemorySegment;

/** Allocates host memory off the heap, which lasts until its owner (a request, say) ends. */
@FunctionalInterface
public interface HostAllocator {
    /**
     * A segment of exactly {@code bytes}, aligned to 16. It may hold anything, so the caller writes all of it.
     *
     * @throws io.warpline.problem.Problem if the memory budget has no room
     */
    MemorySegment allocate(long bytes);

    /**
     * Counts Java heap that the owner is about to fill, and may keep until it ends.
     *
     * @throws io.warpline.problem.Problem if there is no room
     */
    default void useHeap(long bytes) {}

    /**
     * Counts buffers off the heap that something else allocates on the owner's behalf, until the owner ends.
     *
     * @throws io.warpline.problem.Problem if there is no room
     */
    default void useBuffers(long bytes) {}

    /** Keeps the memory, even past the owner's end, until the action that this returns is run. */
    default Runnable retain() {
        return () -> {};
    }

    /** Gives back, ahead of the owner's end, a whole segment that {@link #allocate} returned. */
    default void release(MemorySegment segment) {}
}

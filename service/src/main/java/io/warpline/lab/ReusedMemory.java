package io.warpline.lab;

import io.warpline.tensor.HostAllocator;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An allocator that reuses one block, for one output at a time. Fresh memory faults on each page, which takes longer
 * than the download that fills it.
 */
final class ReusedMemory implements HostAllocator {
    private final HostAllocator owner;
    private @Nullable MemorySegment held;

    ReusedMemory(HostAllocator owner) {
        this.owner = owner;
    }

    @Override
    public MemorySegment allocate(long bytes) {
        if (held != null && held.byteSize() < bytes) {
            owner.release(held);
            held = null;
        }
        if (held == null) {
            held = owner.allocate(bytes);
        }
        return held.asSlice(0, bytes);
    }
}

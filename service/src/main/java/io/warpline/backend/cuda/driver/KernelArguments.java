package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * The arguments of one launch, off the heap. The driver copies them as it launches, so a lane fills the same memory
 * again and again.
 */
public final class KernelArguments {
    /** The limit of every driver that we run on. */
    private static final int MAX_BYTES = 4096;

    private static final int MAX_PARAMETERS = 64;
    private static final int MAX_ALIGNMENT = 128;

    private final MemorySegment values;
    private final MemorySegment pointers;
    private long used;
    private int count;

    public KernelArguments(Arena arena) {
        values = arena.allocate(MAX_BYTES, MAX_ALIGNMENT);
        pointers = arena.allocate(JAVA_LONG, MAX_PARAMETERS);
    }

    public KernelArguments clear() {
        used = 0;
        count = 0;
        return this;
    }

    /** Adds a parameter, and returns its memory for the caller to fill. */
    public MemorySegment reserve(int bytes, int alignment) {
        long offset = Math.ceilDiv(used, alignment) * alignment;
        pointers.setAtIndex(JAVA_LONG, count++, values.address() + offset);
        used = offset + bytes;
        return values.asSlice(offset, bytes, alignment);
    }

    /** The {@code void**} that a launch takes. */
    long address() {
        return pointers.address();
    }
}

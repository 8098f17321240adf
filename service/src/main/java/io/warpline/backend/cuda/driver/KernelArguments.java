package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * The arguments of one launch, off the heap; each call adds one parameter. The driver copies them as it launches, so a
 * lane fills the same memory again and again.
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

    public KernelArguments int32(int value) {
        values.set(JAVA_INT, add(Integer.BYTES, Integer.BYTES), value);
        return this;
    }

    /** A 64-bit integer or a pointer. */
    public KernelArguments int64(long value) {
        values.set(JAVA_LONG, add(Long.BYTES, Long.BYTES), value);
        return this;
    }

    /** A struct whose members all take 64 bits. */
    public KernelArguments struct(long... members) {
        long offset = add((long) members.length * Long.BYTES, Long.BYTES);
        MemorySegment.copy(members, 0, values, JAVA_LONG, offset, members.length);
        return this;
    }

    /** Any other parameter that goes by value, such as a tensor map: returns its memory, for the caller to fill. */
    public MemorySegment reserve(int bytes, int alignment) {
        return values.asSlice(add(bytes, alignment), bytes, alignment);
    }

    private long add(long bytes, int alignment) {
        long offset = Math.ceilDiv(used, alignment) * alignment;
        pointers.setAtIndex(JAVA_LONG, count++, values.address() + offset);
        used = offset + bytes;
        return offset;
    }

    /** The {@code void**} that a launch takes. */
    long address() {
        return pointers.address();
    }
}

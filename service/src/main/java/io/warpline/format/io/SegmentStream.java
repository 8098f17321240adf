package io.warpline.format.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** An input stream over a memory segment, for a library that reads streams. */
public final class SegmentStream extends BlockStream {
    private final MemorySegment bytes;
    private long position;

    public SegmentStream(MemorySegment bytes) {
        this.bytes = bytes;
    }

    /** How many bytes have been read. */
    public long position() {
        return position;
    }

    @Override
    protected int readBlock(byte[] buffer, int offset, int length) {
        int count = (int) Math.min(length, bytes.byteSize() - position);
        MemorySegment.copy(bytes, JAVA_BYTE, position, buffer, offset, count);
        position += count;
        return count == 0 ? -1 : count;
    }
}

package io.warpline.format.table.parquet;

import io.warpline.format.table.TypedTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Decodes Parquet's hybrid of repeated and bit-packed runs, which holds levels, dictionary indices and bools. The
 * library's own decoder gives one value a call, and allocates as much heap as a run claims to need.
 */
final class RunLengthDecoder {
    private static final int GROUP = 8;

    private final ByteBuffer in;
    private final int bitWidth;

    private long leftInRun;
    private boolean repeating;
    private int repeated;
    /** Where the next value of a bit-packed run begins, in bits from the start of the buffer. */
    private long nextBit;

    RunLengthDecoder(ByteBuffer in, int bitWidth) {
        TypedTable.require(bitWidth >= 0 && bitWidth <= Integer.SIZE, "a bit width is out of range");
        this.in = in.order(ByteOrder.LITTLE_ENDIAN);
        this.bitWidth = bitWidth;
    }

    static long readVarInt(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            TypedTable.require(shift <= Integer.SIZE, "a count is out of range");
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    /** Passes over the next values, and says so, if they are one run of {@code value}. */
    boolean skipIfAll(int value, int count) {
        startRun();
        boolean all = repeating && repeated == value && leftInRun >= count;
        leftInRun -= all ? count : 0;
        return all;
    }

    void read(int[] into, int count) {
        for (int done = 0; done < count; ) {
            startRun();
            int step = (int) Math.min(leftInRun, count - done);
            if (repeating) {
                Arrays.fill(into, done, done + step, repeated);
            } else {
                unpack(into, done, step);
            }
            leftInRun -= step;
            done += step;
        }
    }

    private void startRun() {
        while (leftInRun == 0) {
            long header = readVarInt(in);
            repeating = (header & 1) == 0;
            leftInRun = (header >>> 1) * (repeating ? 1 : GROUP);
            if (repeating) {
                repeated = 0;
                for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
                    repeated |= (in.get() & 0xFF) << shift;
                }
            } else {
                nextBit = (long) in.position() * Byte.SIZE;
                // Some writers leave out the padding of a page's last group.
                in.position((int) Math.min(in.position() + leftInRun / GROUP * bitWidth, in.limit()));
            }
        }
    }

    private void unpack(int[] into, int first, int count) {
        long bit = nextBit;
        nextBit += (long) count * bitWidth;
        TypedTable.require(nextBit <= (long) in.limit() * Byte.SIZE, "a page has fewer values than it says");
        long mask = (1L << bitWidth) - 1;
        for (int i = first; i < first + count; i++, bit += bitWidth) {
            into[i] = (int) ((wordAt((int) (bit >>> 3)) >>> (bit & 7)) & mask);
        }
    }

    /** The eight bytes from this one on, with zeros for any that lie past the end. */
    private long wordAt(int index) {
        if (index <= in.limit() - Long.BYTES) {
            return in.getLong(index);
        }
        long word = 0;
        for (int at = in.limit() - 1; at >= index; at--) {
            word = (word << Byte.SIZE) | (in.get(at) & 0xFF);
        }
        return word;
    }
}

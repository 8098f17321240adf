package io.warpline.format.table.parquet;

import io.warpline.format.table.TypedTable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Decodes Parquet's hybrid of repeated and bit-packed runs, which holds levels, dictionary indices and bools. The
 * library's own decoder gives one value a call, and allocates as much heap as a run claims to need.
 */
final class RunLengthDecoder {
    private static final int GROUP = 8;
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final ByteBuffer in;
    private final int bitWidth;

    private long leftInRun;
    private boolean repeating;
    private int repeated;
    /** Where the next value of a bit-packed run begins, in bits from the start of the buffer. */
    private long nextBit;

    /** The bytes of the values being unpacked, and a word to spare. */
    private byte[] packed = {};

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

    /** The packed bytes are copied first, since reading words from an array is several times as fast as from a buffer. */
    private void unpack(int[] into, int first, int count) {
        int firstByte = (int) (nextBit / Byte.SIZE);
        int firstBit = (int) (nextBit % Byte.SIZE);
        nextBit += (long) count * bitWidth;
        TypedTable.require(nextBit <= (long) in.limit() * Byte.SIZE, "a page has fewer values than it says");
        int length = (int) Math.ceilDiv(nextBit, Byte.SIZE) - firstByte;
        if (packed.length < length + Long.BYTES) {
            packed = new byte[length + Long.BYTES];
        }
        in.get(firstByte, packed, 0, length);
        unpack(packed, firstBit, bitWidth, into, first, count);
    }

    private static void unpack(byte[] packed, int firstBit, int bitWidth, int[] into, int first, int count) {
        long mask = (1L << bitWidth) - 1;
        int i = 0;
        int bit = firstBit;
        // Four narrow values lie in one word, wherever in a byte they begin.
        if (4 * bitWidth + Byte.SIZE - 1 <= Long.SIZE) {
            for (; i < count - 3; i += 4, bit += 4 * bitWidth) {
                long word = (long) WORD.get(packed, bit >>> 3) >>> (bit & 7);
                into[first + i] = (int) (word & mask);
                into[first + i + 1] = (int) ((word >>> bitWidth) & mask);
                into[first + i + 2] = (int) ((word >>> (2 * bitWidth)) & mask);
                into[first + i + 3] = (int) ((word >>> (3 * bitWidth)) & mask);
            }
        }
        for (; i < count; i++, bit += bitWidth) {
            long word = (long) WORD.get(packed, bit >>> 3);
            into[first + i] = (int) ((word >>> (bit & 7)) & mask);
        }
    }
}

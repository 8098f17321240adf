package io.warpline.format.table.parquet;

import io.warpline.format.table.TypedTable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Decodes Parquet's hybrid of repeated and bit-packed runs, which holds levels, dictionary indices and bools. The
 * library's own decoder gives one value a call, and allocates as much heap as a run claims to need.
 */
final class RunLengthDecoder {
    private static final int GROUP = 8;

    private final ByteBuffer in;
    private final int bitWidth;
    private final BytePacker packer;
    private final byte[] packed = new byte[Integer.SIZE];
    private final int[] group = new int[GROUP];

    private long leftInRun;
    private boolean repeating;
    private int repeated;

    RunLengthDecoder(ByteBuffer in, int bitWidth) {
        TypedTable.require(bitWidth >= 0 && bitWidth <= Integer.SIZE, "a bit width is out of range");
        this.in = in;
        this.bitWidth = bitWidth;
        this.packer = Packer.LITTLE_ENDIAN.newBytePacker(bitWidth);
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
                int taken = (int) (-leftInRun & (GROUP - 1));
                if (taken == 0) {
                    unpackGroup();
                }
                step = Math.min(step, GROUP - taken);
                System.arraycopy(group, taken, into, done, step);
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
            repeated = 0;
            for (int shift = 0; repeating && shift < bitWidth; shift += Byte.SIZE) {
                repeated |= (in.get() & 0xFF) << shift;
            }
        }
    }

    /** Some writers leave out the padding of a page's last group. */
    private void unpackGroup() {
        if (in.remaining() >= bitWidth) {
            packer.unpack8Values(in, in.position(), group, 0);
            in.position(in.position() + bitWidth);
        } else {
            TypedTable.require(in.hasRemaining(), "a page has fewer values than it says");
            in.get(packed, 0, in.remaining());
            packer.unpack8Values(ByteBuffer.wrap(packed), 0, group, 0);
        }
    }
}

package io.warpline.format.table;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Scalar;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Writes one batch of a typed column into its place in a matrix, converting it to the matrix's type. Values come in
 * order, in blocks, as the bits that {@link DType#load} would give.
 */
public final class ColumnWriter {
    /** The most values in a block. */
    public static final int BLOCK = 1024;

    /** Says that a column of integers or bools lacks a value, so the matrix must be float64. */
    static final class MissingInteger extends RuntimeException {
        MissingInteger() {
            super(null, null, false, false);
        }
    }

    private static final long EXACT_INTEGERS = 1L << 53;

    private final String name;
    private final DType source;
    private final DType target;
    private final MemorySegment matrix;
    private final @Nullable Tile tile;
    private final long rowLength;
    private final long offset;
    private final int width;
    private final long firstRow;
    private final long capacity;
    private long written;

    /** @param tile what takes the values on their way to the matrix, if they are not written directly */
    ColumnWriter(
            TypedTable.Numeric column,
            HostTensor matrix,
            @Nullable Tile tile,
            long offset,
            int width,
            long firstRow,
            long rows) {
        this.name = column.name();
        this.source = column.dtype();
        this.target = matrix.dtype();
        this.matrix = matrix.data();
        this.tile = tile;
        this.rowLength = matrix.shape().extent(1);
        this.offset = offset;
        this.width = width;
        this.firstRow = firstRow;
        this.capacity = rows * width;
    }

    /** The values in one row. */
    public int width() {
        return width;
    }

    /** How many whole rows have been written. */
    public long rows() {
        return written / width;
    }

    /** Reads values that lie one after another, from the one at {@code first} on. */
    public static void load(DType type, MemorySegment values, long first, long[] into, int count) {
        switch (type) {
            case INT64, UINT64, FLOAT64 ->
                MemorySegment.copy(values, JAVA_LONG_UNALIGNED, first * Long.BYTES, into, 0, count);
            case INT32, UINT32, FLOAT32 -> {
                long mask = type.isSignedInteger() ? -1L : 0xFFFF_FFFFL;
                MemorySegment block = values.asSlice(first * Integer.BYTES, (long) count * Integer.BYTES);
                for (int i = 0; i < count; i++) {
                    into[i] = block.getAtIndex(JAVA_INT_UNALIGNED, i) & mask;
                }
            }
            case BOOL, INT8, UINT8, INT16, UINT16, FLOAT16, BFLOAT16 -> {
                for (int i = 0; i < count; i++) {
                    into[i] = type.load(values, first + i);
                }
            }
            case COMPLEX64, COMPLEX128 -> throw DType.unexpectedComplex();
        }
    }

    /** As {@link #load}, for bools that are packed eight to a byte. */
    public static void loadBits(MemorySegment bits, long first, long[] into, int count) {
        for (int i = 0; i < count; i++) {
            into[i] = bit(bits, first + i);
        }
    }

    public static int bit(MemorySegment bits, long index) {
        return bits.get(JAVA_BYTE, index >> 3) >> (index & 7) & 1;
    }

    /** The bits of the float64 nearest to a decimal. A whole number must not be changed by that. */
    public long decimal(BigInteger unscaled, int scale) {
        TypedTable.require(Math.abs((long) scale) <= 400, "a decimal's scale is out of range");
        double nearest = new BigDecimal(unscaled, scale).doubleValue();
        if (scale == 0 && !(Double.isFinite(nearest) && isExactly(nearest, unscaled))) {
            throw rounded(unscaled.toString(), "");
        }
        return Double.doubleToRawLongBits(nearest);
    }

    /** Writes the next values. It may change them in the array. */
    public void put(long[] bits, int from, int count) {
        if (source != target && target.isFloat()) {
            convert(bits, from, count);
        }
        store(bits, from, count);
    }

    /** Writes NaN for the next values. */
    public void putMissing(int count) {
        if (!source.isFloat() && target != DType.FLOAT64) {
            throw new MissingInteger();
        }
        long[] nan = {Floats.encode(target, Double.NaN)};
        for (int i = 0; i < count; i++) {
            store(nan, 0, 1);
        }
    }

    /** The refusal of a list whose length is not the first one's. Its row is counted from the batch's start. */
    public Problem ragged(long row, String length) {
        return new Problem(
                Code.SHAPE_MISMATCH,
                "the lists in the column %s are ragged: row %d has %s values where the first has %d; give all one length."
                        .formatted(Problem.quote(name), firstRow + row + 1, length, width));
    }

    private void convert(long[] bits, int from, int count) {
        for (int i = from; i < from + count; i++) {
            double value = source.isFloat() ? Floats.decode(source, bits[i]) : exactly(bits[i], i - from);
            bits[i] = target == DType.FLOAT64 ? Double.doubleToRawLongBits(value) : Floats.encode(target, value);
        }
    }

    /** Promotion chooses a float type that holds every integer, but for those of 64 bits. */
    private double exactly(long bits, int ahead) {
        if (bits <= EXACT_INTEGERS && bits >= (source == DType.UINT64 ? 0 : -EXACT_INTEGERS)) {
            return (double) bits;
        }
        String digits = source == DType.UINT64 ? Long.toUnsignedString(bits) : Long.toString(bits);
        double nearest = new Scalar(source, bits).asDouble();
        if (!isExactly(nearest, new BigInteger(digits))) {
            throw rounded(digits, " in row " + (firstRow + (written + ahead) / width + 1));
        }
        return nearest;
    }

    private static boolean isExactly(double value, BigInteger integer) {
        return new BigDecimal(value).toBigInteger().equals(integer);
    }

    private Problem rounded(String digits, String place) {
        return new Problem(
                Code.INVALID_DTYPE,
                ("the column %s has %s%s, which float64 would round. Missing values, decimals and other columns' types"
                                + " make a table float64; fill the gaps and read this column alone, or convert it.")
                        .formatted(Problem.quote(name), digits, place));
    }

    private void store(long[] bits, int from, int count) {
        TypedTable.require(count <= capacity - written, "a column has more values than its table has rows");
        if (tile != null) {
            tile.put(offset, (int) (written % Tile.ROWS), bits, from, count);
            written += count;
            return;
        }
        if (width == 1) {
            scatter(bits, from, count, (firstRow + written) * rowLength + offset, rowLength);
            written += count;
            return;
        }
        for (int done = 0; done < count; ) {
            int within = (int) (written % width);
            int run = Math.min(count - done, width - within);
            scatter(bits, from + done, run, (firstRow + rows()) * rowLength + offset + within, 1);
            written += run;
            done += run;
        }
    }

    private void scatter(long[] bits, int from, int count, long first, long stride) {
        switch (target.bytes()) {
            case Long.BYTES -> {
                for (int i = 0; i < count; i++) {
                    matrix.setAtIndex(JAVA_LONG_UNALIGNED, first + i * stride, bits[from + i]);
                }
            }
            case Integer.BYTES -> {
                for (int i = 0; i < count; i++) {
                    matrix.setAtIndex(JAVA_INT_UNALIGNED, first + i * stride, (int) bits[from + i]);
                }
            }
            default -> {
                for (int i = 0; i < count; i++) {
                    target.store(matrix, first + i * stride, bits[from + i]);
                }
            }
        }
    }
}

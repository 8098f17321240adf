package io.warpline.format.table;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import java.lang.foreign.MemorySegment;

/**
 * Collects some rows of eight neighbouring columns, and writes them into a matrix a row at a time. That fills each cache
 * line at one visit, and is twice as fast as writing each column with a stride.
 */
final class Tile {
    static final int COLUMNS = 8;
    static final int ROWS = ColumnWriter.BLOCK;

    /** The distance between columns. Without the spare line, a row's values would all compete for one set of the cache. */
    private static final int PITCH = ROWS + 8;

    private final long[] values = new long[COLUMNS * PITCH];
    private final MemorySegment matrix;
    private final int elementBytes;
    private final long rowBytes;
    private final long firstColumn;

    Tile(HostTensor matrix, long firstColumn) {
        this.matrix = matrix.data();
        this.elementBytes = matrix.dtype().bytes();
        this.rowBytes = matrix.shape().extent(1) * elementBytes;
        this.firstColumn = firstColumn;
    }

    static boolean serves(DType type) {
        return type.bytes() == Long.BYTES || type.bytes() == Integer.BYTES;
    }

    /** Takes values of the matrix's {@code column}, for the tile's rows from {@code row} on. */
    void put(long column, int row, long[] bits, int from, int count) {
        System.arraycopy(bits, from, values, (int) (column - firstColumn) * PITCH + row, count);
    }

    /** Writes the tile's first {@code rows} rows to the matrix, from its row {@code firstRow} on. */
    void flush(long firstRow, int rows) {
        long start = firstRow * rowBytes + firstColumn * elementBytes;
        if (elementBytes == Long.BYTES) {
            flushLongs(start, rows);
        } else {
            flushInts(start, rows);
        }
    }

    private void flushLongs(long start, int rows) {
        for (int row = 0; row < rows; row++) {
            MemorySegment part = matrix.asSlice(start + row * rowBytes, COLUMNS * Long.BYTES);
            for (int column = 0; column < COLUMNS; column++) {
                part.setAtIndex(JAVA_LONG_UNALIGNED, column, values[column * PITCH + row]);
            }
        }
    }

    private void flushInts(long start, int rows) {
        for (int row = 0; row < rows; row++) {
            MemorySegment part = matrix.asSlice(start + row * rowBytes, COLUMNS * Integer.BYTES);
            for (int column = 0; column < COLUMNS; column++) {
                part.setAtIndex(JAVA_INT_UNALIGNED, column, (int) values[column * PITCH + row]);
            }
        }
    }
}

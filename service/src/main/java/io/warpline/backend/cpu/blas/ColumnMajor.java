package io.warpline.backend.cpu.blas;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.lang.foreign.MemorySegment;

/**
 * A float64 matrix as LAPACK takes it. A vector is a matrix of one column.
 *
 * @param leading the distance between its columns
 */
public record ColumnMajor(MemorySegment memory, int rows, int columns, int leading) {
    public double get(int i, int j) {
        return memory.getAtIndex(JAVA_DOUBLE, i + (long) j * leading);
    }

    public void set(int i, int j, double value) {
        memory.setAtIndex(JAVA_DOUBLE, i + (long) j * leading, value);
    }

    /** The part whose first element is (i, j). */
    public ColumnMajor block(int i, int j, int height, int width) {
        return new ColumnMajor(memory.asSlice((i + (long) j * leading) * Double.BYTES), height, width, leading);
    }
}

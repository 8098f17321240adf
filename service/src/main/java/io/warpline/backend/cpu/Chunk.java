package io.warpline.backend.cpu;

import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import java.util.Arrays;

/**
 * A short array of values, the unit that CPU kernels compute on. Floats are widened to doubles and all other types to
 * longs, as {@link DType#load} extends them, so that two sets of loops serve every type.
 */
final class Chunk {
    /** Long enough to hide the cost of choosing a loop, and short enough that a few stay in the first-level cache. */
    static final int LENGTH = 1024;

    final DType dtype;
    final long[] wholes;
    final double[] reals;

    Chunk(DType dtype, int capacity) {
        this.dtype = dtype;
        this.wholes = new long[dtype.isFloat() ? 0 : capacity];
        this.reals = new double[dtype.isFloat() ? capacity : 0];
    }

    /** The length of a chunk when {@code remaining} elements are left. */
    static int lengthFor(long remaining) {
        return (int) Math.min(LENGTH, remaining);
    }

    void fill(int at, int count, long bits) {
        if (dtype.isFloat()) {
            Arrays.fill(reals, at, at + count, Floats.decode(dtype, bits));
        } else {
            Arrays.fill(wholes, at, at + count, bits);
        }
    }

    /** Wraps or rounds fresh results to this chunk's type; half types pass through float32, which they compute in. */
    void narrow(int count) {
        if (dtype.isFloat() && dtype != DType.FLOAT64) {
            for (int i = 0; i < count; i++) reals[i] = (float) reals[i];
        }
        int spare = Long.SIZE - Byte.SIZE * dtype.bytes();
        switch (dtype) {
            case INT8, INT16, INT32 -> {
                for (int i = 0; i < count; i++) wholes[i] = wholes[i] << spare >> spare;
            }
            case UINT8, UINT16, UINT32 -> {
                for (int i = 0; i < count; i++) wholes[i] &= -1L >>> spare;
            }
            case FLOAT16 -> {
                for (int i = 0; i < count; i++) reals[i] = Float.float16ToFloat(Float.floatToFloat16((float) reals[i]));
            }
            case BFLOAT16 -> {
                for (int i = 0; i < count; i++) reals[i] = Floats.decode(dtype, Floats.encode(dtype, reals[i]));
            }
            case BOOL, INT64, UINT64, FLOAT32, FLOAT64 -> {}
        }
    }
}

package io.warpline.backend.cpu.common;

import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import java.util.Arrays;

/**
 * A short array of values, the unit that CPU kernels compute on. Floats are widened to doubles and all other types to
 * longs, as {@link DType#load} extends them, so that two sets of loops serve every type.
 */
public final class Chunk {
    /** Long enough to hide the cost of choosing a loop, and short enough that a few stay in the first-level cache. */
    public static final int LENGTH = 1024;

    public final DType dtype;
    public final long[] integers;
    public final double[] floats;

    public Chunk(DType dtype, int capacity) {
        this.dtype = dtype;
        int floatCapacity = switch (dtype.kind()) {
            case FLOAT -> capacity;
            case BOOL, SIGNED, UNSIGNED -> 0;
            case COMPLEX -> throw DType.unexpectedComplex();
        };
        this.floats = new double[floatCapacity];
        this.integers = new long[capacity - floatCapacity];
    }

    /** The length of a chunk when {@code remaining} elements are left. */
    public static int lengthFor(long remaining) {
        return (int) Math.min(LENGTH, remaining);
    }

    public void fill(int at, int count, long bits) {
        switch (dtype.kind()) {
            case FLOAT -> Arrays.fill(floats, at, at + count, Floats.decode(dtype, bits));
            case BOOL, SIGNED, UNSIGNED -> Arrays.fill(integers, at, at + count, bits);
            case COMPLEX -> throw DType.unexpectedComplex();
        }
    }

    /** Wraps or rounds fresh results to this chunk's type; half types pass through float32, which they compute in. */
    public void narrow(int count) {
        if (dtype.isFloat() && dtype != DType.FLOAT64) {
            for (int i = 0; i < count; i++) floats[i] = (float) floats[i];
        }
        int spare = Long.SIZE - Byte.SIZE * dtype.bytes();
        switch (dtype) {
            case COMPLEX64, COMPLEX128 -> throw DType.unexpectedComplex();
            case INT8, INT16, INT32 -> {
                for (int i = 0; i < count; i++) integers[i] = integers[i] << spare >> spare;
            }
            case UINT8, UINT16, UINT32 -> {
                for (int i = 0; i < count; i++) integers[i] &= -1L >>> spare;
            }
            case FLOAT16 -> {
                for (int i = 0; i < count; i++)
                    floats[i] = Float.float16ToFloat(Float.floatToFloat16((float) floats[i]));
            }
            case BFLOAT16 -> {
                for (int i = 0; i < count; i++) floats[i] = Floats.decode(dtype, Floats.encode(dtype, floats[i]));
            }
            case BOOL, INT64, UINT64, FLOAT32, FLOAT64 -> {}
        }
    }
}

package io.warpline.backend.cpu.elementwise;

import io.warpline.backend.cpu.common.Chunk;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;

/** Converts a chunk to another type. The caller then wraps or rounds the result with {@link Chunk#narrow}. */
public final class Casts {
    /** A long with any bit above these may have more digits than a double holds. */
    private static final int EXACT_BITS = 53;

    private static final long DROPPED_BITS = (1 << (Long.SIZE - EXACT_BITS)) - 1;

    private Casts() {}

    public static void apply(Chunk from, Chunk to, int count) {
        switch (from.dtype.kind()) {
            case FLOAT -> fromFloats(from.floats, to, count);
            case BOOL, SIGNED, UNSIGNED -> fromIntegers(from.integers, from.dtype, to, count);
            case COMPLEX -> throw DType.unexpectedComplex();
        }
        if (to.dtype.isHalf()) {
            // Narrowing would pass through float32, and so round twice.
            for (int i = 0; i < count; i++)
                to.floats[i] = Floats.decode(to.dtype, Floats.encode(to.dtype, to.floats[i]));
        }
    }

    private static void fromFloats(double[] from, Chunk to, int count) {
        switch (to.dtype.kind()) {
            case FLOAT -> System.arraycopy(from, 0, to.floats, 0, count);
            case BOOL -> {
                for (int i = 0; i < count; i++) to.integers[i] = from[i] != 0 ? 1 : 0;
            }
            case UNSIGNED, SIGNED -> {
                boolean past63Bits = to.dtype == DType.UINT64;
                for (int i = 0; i < count; i++) {
                    to.integers[i] = past63Bits && from[i] >= 0x1p63
                            ? (long) (from[i] - 0x1p63) | Long.MIN_VALUE
                            : (long) from[i];
                }
            }
            case COMPLEX -> throw DType.unexpectedComplex();
        }
    }

    private static void fromIntegers(long[] from, DType dtype, Chunk to, int count) {
        switch (to.dtype.kind()) {
            case BOOL -> {
                for (int i = 0; i < count; i++) to.integers[i] = from[i] != 0 ? 1 : 0;
            }
            case SIGNED, UNSIGNED -> System.arraycopy(from, 0, to.integers, 0, count);
            case FLOAT -> integersToFloats(from, dtype, to, count);
            case COMPLEX -> throw DType.unexpectedComplex();
        }
    }

    private static void integersToFloats(long[] from, DType dtype, Chunk to, int count) {
        if (dtype.bytes() < Long.BYTES) {
            for (int i = 0; i < count; i++) to.floats[i] = (double) from[i];
        } else {
            for (int i = 0; i < count; i++) {
                boolean negative = dtype == DType.INT64 && from[i] < 0;
                long magnitude = negative ? -from[i] : from[i];
                double value = unsignedToDouble(to.dtype == DType.FLOAT64 ? magnitude : roundToOdd(magnitude));
                to.floats[i] = negative ? -value : value;
            }
        }
    }

    /** A value that a double holds exactly, and that rounds to any narrower float as {@code magnitude} does. */
    private static long roundToOdd(long magnitude) {
        boolean exact = magnitude >>> EXACT_BITS == 0 || (magnitude & DROPPED_BITS) == 0;
        return exact ? magnitude : (magnitude & ~DROPPED_BITS) | (DROPPED_BITS + 1);
    }

    private static double unsignedToDouble(long value) {
        return value >= 0 ? (double) value : 2 * (double) (value >>> 1 | (value & 1));
    }
}

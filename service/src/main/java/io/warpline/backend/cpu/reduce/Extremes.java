package io.warpline.backend.cpu.reduce;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.backend.cpu.common.Chunk;
import io.warpline.primitive.Reduce.Fold;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Accumulates minima, maxima and their indices. Values become ordered longs, so one search for a maximum serves all.
 */
final class Extremes implements Accumulators {
    private static final long NAN_RANK = Long.MAX_VALUE;
    private static final long NO_INDEX = Long.MAX_VALUE;

    private final boolean wantsIndex;

    /** All ones for a minimum: the complement reverses the order. */
    private final long reverse;

    private final long[] best;
    private final long[] indices;
    private final long[] ranks;

    Extremes(Fold fold, int slots) {
        wantsIndex = fold == Fold.ARGMIN || fold == Fold.ARGMAX;
        reverse = fold == Fold.MIN || fold == Fold.ARGMIN ? -1 : 0;
        best = new long[slots];
        indices = new long[slots];
        ranks = new long[slots];
    }

    @Override
    public void clear(int count) {
        Arrays.fill(best, 0, count, Long.MIN_VALUE);
        Arrays.fill(indices, 0, count, NO_INDEX);
    }

    @Override
    public void add(Chunk values, int count, long row, int width) {
        rank(values, count);
        if (!wantsIndex) {
            for (int i = 0; i < count; i++) best[i] = Math.max(best[i], ranks[i]);
            return;
        }
        for (int i = 0; i < count; i++) {
            if (ranks[i] > best[i] || indices[i] == NO_INDEX) {
                best[i] = ranks[i];
                indices[i] = row + i / width;
            }
        }
    }

    private void rank(Chunk values, int count) {
        switch (values.dtype.kind()) {
            case FLOAT -> {
                // For an index the two zeros tie, and adding +0 makes them one. Adding -0 changes nothing.
                double zero = wantsIndex ? 0.0 : -0.0;
                for (int i = 0; i < count; i++) {
                    double value = values.floats[i] + zero;
                    ranks[i] = Double.isNaN(value) ? NAN_RANK : ordered(Double.doubleToRawLongBits(value)) ^ reverse;
                }
            }
            case BOOL, SIGNED, UNSIGNED -> {
                long mask = integerMask(values.dtype);
                for (int i = 0; i < count; i++) ranks[i] = values.integers[i] ^ mask;
            }
            case COMPLEX -> throw DType.unexpectedComplex();
        }
    }

    /** Puts a double's bits in the order of their values, and back again. */
    private static long ordered(long bits) {
        return bits ^ (bits >> 63 >>> 1);
    }

    private long integerMask(DType dtype) {
        return dtype == DType.UINT64 ? reverse ^ Long.MIN_VALUE : reverse;
    }

    @Override
    public void merge(int from, int count) {
        for (int i = 0; i < count; i++) {
            int other = from + i;
            if (best[other] > best[i] || (best[other] == best[i] && indices[other] < indices[i])) {
                best[i] = best[other];
                indices[i] = indices[other];
            }
        }
    }

    @Override
    public void save(MemorySegment to, int count) {
        MemorySegment.copy(best, 0, to, JAVA_LONG_UNALIGNED, 0, count);
        MemorySegment.copy(indices, 0, to, JAVA_LONG_UNALIGNED, (long) count * Long.BYTES, count);
    }

    @Override
    public void restore(MemorySegment from, int at, int count) {
        MemorySegment.copy(from, JAVA_LONG_UNALIGNED, 0, best, at, count);
        MemorySegment.copy(from, JAVA_LONG_UNALIGNED, (long) count * Long.BYTES, indices, at, count);
    }

    @Override
    public void finish(Chunk results, int count) {
        if (wantsIndex) {
            System.arraycopy(indices, 0, results.integers, 0, count);
        } else {
            switch (results.dtype.kind()) {
                case FLOAT -> {
                    for (int i = 0; i < count; i++) {
                        results.floats[i] =
                                best[i] == NAN_RANK ? Double.NaN : Double.longBitsToDouble(ordered(best[i] ^ reverse));
                    }
                }
                case BOOL, SIGNED, UNSIGNED -> {
                    for (int i = 0; i < count; i++) results.integers[i] = best[i] ^ integerMask(results.dtype);
                }
                case COMPLEX -> throw DType.unexpectedComplex();
            }
        }
    }
}

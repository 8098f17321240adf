package io.warpline.backend.cpu.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import io.warpline.backend.cpu.common.Chunk;
import io.warpline.primitive.Reduce;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Accumulates variances, standard deviations and norms, in one pass and in float64.
 *
 * <p>A slot adds up its values' distances from a pivot, and the squares of those. A norm's pivot is 0. A variance's is
 * moved to the mean each time that the count doubles, so little cancels in the end. It need not be the exact mean, so
 * the mean's rounding does not enter the result. Values are scaled by a power of two that falls when a large one
 * arrives, so that no square overflows and none that matters underflows.
 *
 * <p>Only a chunk's first row of slots takes values, since merging slots costs more than adding to them.
 */
final class Moments implements Accumulators {
    static final int SLOT_BYTES = 3 * Double.BYTES + 2 * CompensatedSums.SLOT_BYTES;

    /** A scaled value stays below this, unless it is infinite. */
    private static final double LIMIT = 0x1p400;

    /** The scale starts as the inverse of this, and is multiplied by it at most twice. */
    private static final double STEP = 0x1p-600;

    /** Keeps a double's sign, its exponent and 9 significant bits. */
    private static final long LEADING_BITS = -1L << 44;

    private final Reduce.Fold fold;
    private final double divisor;
    private final double[] counts;
    private final double[] scales;
    private final double[] pivots;
    private final CompensatedSums sums;
    private final CompensatedSums squares;

    Moments(Reduce work, int slots) {
        fold = work.fold();
        divisor = work.divisor();
        counts = new double[slots];
        scales = new double[slots];
        pivots = new double[slots];
        sums = new CompensatedSums(slots);
        squares = new CompensatedSums(slots);
    }

    @Override
    public void clear(int count) {
        Arrays.fill(counts, 0, count, 0);
        Arrays.fill(scales, 0, count, 1 / STEP);
        Arrays.fill(pivots, 0, count, 0);
        sums.clear(count);
        squares.clear(count);
    }

    @Override
    public void add(Chunk values, int count, long row, int width) {
        long seen = (long) counts[0];
        for (int first = 0; first < count; first += width, seen++) {
            for (int slot = 0; slot < width; slot++) add(slot, values.floats[first + slot], seen == 0);
            if (fold != Reduce.Fold.NORM && Long.bitCount(seen + 1) == 1) {
                for (int slot = 0; slot < width; slot++) movePivot(slot, center(slot));
            }
        }
    }

    private void add(int slot, double value, boolean isFirst) {
        while (Math.abs(value) * scales[slot] >= LIMIT && scales[slot] > STEP) {
            scaleDown(slot);
        }
        double distance = value * scales[slot];
        if (fold != Reduce.Fold.NORM) {
            if (isFirst) {
                pivots[slot] = distance;
            }
            distance -= pivots[slot];
            sums.add(slot, distance);
        }
        squares.add(slot, distance * distance);
        counts[slot]++;
    }

    private void scaleDown(int slot) {
        scales[slot] *= STEP;
        pivots[slot] *= STEP;
        sums.multiply(slot, STEP);
        squares.multiply(slot, STEP);
        squares.multiply(slot, STEP);
    }

    /** A pivot near the mean. The step to it has few bits, so that sums of short numbers stay exact. */
    private double center(int slot) {
        double step = sums.get(slot) / counts[slot];
        return pivots[slot] + Double.longBitsToDouble(Double.doubleToRawLongBits(step) & LEADING_BITS);
    }

    private void movePivot(int slot, double pivot) {
        double shift = pivots[slot] - pivot;
        squares.add(slot, shift * (2 * sums.get(slot) + counts[slot] * shift));
        sums.add(slot, counts[slot] * shift);
        pivots[slot] = pivot;
    }

    @Override
    public void merge(int from, int count) {
        for (int slot = 0; slot < count; slot++) {
            if (counts[from + slot] > 0) {
                mergeSlot(slot, from + slot);
            }
        }
    }

    private void mergeSlot(int slot, int from) {
        while (scales[slot] != scales[from]) {
            scaleDown(scales[slot] > scales[from] ? slot : from);
        }
        if (fold != Reduce.Fold.NORM) {
            double share = counts[from] / (counts[slot] + counts[from]);
            double pivot = pivots[slot] + (pivots[from] - pivots[slot]) * share;
            movePivot(slot, pivot);
            movePivot(from, pivot);
            sums.merge(slot, from);
        }
        squares.merge(slot, from);
        counts[slot] += counts[from];
    }

    @Override
    public void save(MemorySegment to, int count) {
        MemorySegment rest = squares.save(sums.save(to, count), count);
        long offset = 0;
        for (double[] values : new double[][] {counts, scales, pivots}) {
            MemorySegment.copy(values, 0, rest, JAVA_DOUBLE_UNALIGNED, offset, count);
            offset += (long) count * Double.BYTES;
        }
    }

    @Override
    public void restore(MemorySegment from, int at, int count) {
        MemorySegment rest = squares.restore(sums.restore(from, at, count), at, count);
        long offset = 0;
        for (double[] values : new double[][] {counts, scales, pivots}) {
            MemorySegment.copy(rest, JAVA_DOUBLE_UNALIGNED, offset, values, at, count);
            offset += (long) count * Double.BYTES;
        }
    }

    @Override
    public void finish(Chunk results, int count) {
        for (int slot = 0; slot < count; slot++) {
            double scale = scales[slot];
            results.floats[slot] = switch (fold) {
                case VARIANCE -> scaledVariance(slot) / scale / scale;
                case STANDARD_DEVIATION -> Math.sqrt(scaledVariance(slot)) / scale;
                default -> Math.sqrt(squares.get(slot)) / scale;
            };
        }
    }

    private double scaledVariance(int slot) {
        double sum = sums.get(slot);
        return Math.max(squares.get(slot) - sum * (sum / counts[slot]), 0) / divisor;
    }
}

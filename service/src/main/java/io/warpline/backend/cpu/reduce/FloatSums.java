package io.warpline.backend.cpu.reduce;

import io.warpline.backend.cpu.common.Chunk;
import io.warpline.primitive.Reduce;
import java.lang.foreign.MemorySegment;

/** Accumulates float sums and means in float64. Values that could overflow it are scaled down and summed apart. */
final class FloatSums implements Accumulators {
    static final int SLOT_BYTES = 2 * CompensatedSums.SLOT_BYTES;

    /** No tensor has enough elements for values below this to overflow. */
    private static final double LARGE = 0x1p960;

    private static final double SCALE = 0x1p-64;

    private final CompensatedSums sums;
    private final CompensatedSums largeSums;
    private final double divisor;
    /** Until this is set, {@link #largeSums} holds only zeros and is left alone. */
    private boolean anyLarge;

    FloatSums(Reduce work, int slots) {
        sums = new CompensatedSums(slots);
        largeSums = new CompensatedSums(slots);
        divisor = work.fold() == Reduce.Fold.MEAN ? work.divisor() : 1;
    }

    @Override
    public void clear(int count) {
        sums.clear(count);
        if (anyLarge) {
            largeSums.clear(count);
        }
    }

    @Override
    public void add(Chunk values, int count, long row, int width) {
        for (int i = 0; i < count; i++) {
            double value = values.floats[i];
            if (Math.abs(value) >= LARGE) {
                anyLarge = true;
                largeSums.add(i, value * SCALE);
            } else {
                sums.add(i, value);
            }
        }
    }

    @Override
    public void merge(int from, int count) {
        for (int i = 0; i < count; i++) sums.merge(i, from + i);
        for (int i = 0; anyLarge && i < count; i++) largeSums.merge(i, from + i);
    }

    @Override
    public void save(MemorySegment to, int count) {
        largeSums.save(sums.save(to, count), count);
    }

    @Override
    public void restore(MemorySegment from, int at, int count) {
        anyLarge = true;
        largeSums.restore(sums.restore(from, at, count), at, count);
    }

    @Override
    public void finish(Chunk results, int count) {
        for (int i = 0; i < count; i++) {
            double large = largeSums.get(i);
            results.floats[i] = large == 0 ? sums.get(i) / divisor : (large + sums.get(i) * SCALE) / divisor / SCALE;
        }
    }
}

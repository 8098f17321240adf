package io.warpline.backend.cpu.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** An array of float64 sums, each of which tracks its rounding error (Knuth's two-sum) so that no term is lost. */
final class CompensatedSums {
    static final int SLOT_BYTES = 2 * Double.BYTES;

    private final double[] sums;
    private final double[] losses;

    CompensatedSums(int slots) {
        sums = new double[slots];
        losses = new double[slots];
    }

    void clear(int count) {
        Arrays.fill(sums, 0, count, 0);
        Arrays.fill(losses, 0, count, 0);
    }

    void add(int slot, double value) {
        add(slot, value, 0);
    }

    private void add(int slot, double value, double loss) {
        double before = sums[slot];
        double after = before + value;
        double arrived = after - before;
        sums[slot] = after;
        losses[slot] += (before - (after - arrived)) + (value - arrived) + loss;
    }

    /** Adds the sum in the slot {@code from} to the one in {@code slot}. */
    void merge(int slot, int from) {
        add(slot, sums[from], losses[from]);
    }

    void multiply(int slot, double powerOfTwo) {
        sums[slot] *= powerOfTwo;
        losses[slot] *= powerOfTwo;
    }

    double get(int slot) {
        // An infinite sum leaves NaN as its loss.
        return Double.isFinite(losses[slot]) ? sums[slot] + losses[slot] : sums[slot];
    }

    /** Writes the first {@code count} slots, and gives the memory after them. */
    MemorySegment save(MemorySegment to, int count) {
        MemorySegment.copy(sums, 0, to, JAVA_DOUBLE_UNALIGNED, 0, count);
        MemorySegment.copy(losses, 0, to, JAVA_DOUBLE_UNALIGNED, (long) count * Double.BYTES, count);
        return to.asSlice((long) count * SLOT_BYTES);
    }

    /** Reads {@code count} saved slots into those from {@code at}, and gives the memory after them. */
    MemorySegment restore(MemorySegment from, int at, int count) {
        MemorySegment.copy(from, JAVA_DOUBLE_UNALIGNED, 0, sums, at, count);
        MemorySegment.copy(from, JAVA_DOUBLE_UNALIGNED, (long) count * Double.BYTES, losses, at, count);
        return from.asSlice((long) count * SLOT_BYTES);
    }
}

package io.warpline.backend.cpu.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.backend.cpu.common.Chunk;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Accumulates float products in float64, each with an exponent of its own. Without that, one slot could overflow and
 * another underflow, and together give NaN for a product that fits.
 */
final class FloatProducts implements Accumulators {
    /** Two factors whose exponents are within this of 0 have a normal product. */
    private static final int SAFE_EXPONENT = 500;

    private final double[] fractions;
    private final long[] exponents;

    FloatProducts(int slots) {
        fractions = new double[slots];
        exponents = new long[slots];
    }

    @Override
    public void clear(int count) {
        Arrays.fill(fractions, 0, count, 1);
        Arrays.fill(exponents, 0, count, 0);
    }

    @Override
    public void add(Chunk values, int count, long row, int width) {
        for (int i = 0; i < count; i++) multiply(i, values.floats[i]);
    }

    @Override
    public void merge(int from, int count) {
        for (int i = 0; i < count; i++) {
            exponents[i] += exponents[from + i];
            multiply(i, fractions[from + i]);
        }
    }

    private void multiply(int slot, double factor) {
        fractions[slot] = rescaled(slot, fractions[slot] * rescaled(slot, factor));
    }

    /** Moves a large exponent from a value to the slot. Zeros, infinities and NaN stay as they are. */
    private double rescaled(int slot, double value) {
        int exponent = Math.getExponent(value);
        if (Math.abs(exponent) <= SAFE_EXPONENT) {
            return value;
        }
        exponents[slot] += exponent;
        return Math.scalb(value, -exponent);
    }

    @Override
    public void save(MemorySegment to, int count) {
        MemorySegment.copy(fractions, 0, to, JAVA_DOUBLE_UNALIGNED, 0, count);
        MemorySegment.copy(exponents, 0, to, JAVA_LONG_UNALIGNED, (long) count * Double.BYTES, count);
    }

    @Override
    public void restore(MemorySegment from, int at, int count) {
        MemorySegment.copy(from, JAVA_DOUBLE_UNALIGNED, 0, fractions, at, count);
        MemorySegment.copy(from, JAVA_LONG_UNALIGNED, (long) count * Double.BYTES, exponents, at, count);
    }

    @Override
    public void finish(Chunk results, int count) {
        for (int i = 0; i < count; i++) {
            results.floats[i] = Math.scalb(fractions[i], Math.clamp(exponents[i], Short.MIN_VALUE, Short.MAX_VALUE));
        }
    }
}

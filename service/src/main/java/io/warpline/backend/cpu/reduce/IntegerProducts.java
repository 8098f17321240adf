package io.warpline.backend.cpu.reduce;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.backend.cpu.common.Chunk;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Integer products, modulo 2^64. */
final class IntegerProducts implements Accumulators {
    private final long[] products;

    IntegerProducts(int slots) {
        products = new long[slots];
    }

    @Override
    public void clear(int count) {
        Arrays.fill(products, 0, count, 1);
    }

    @Override
    public void add(Chunk values, int count, long row, int width) {
        for (int i = 0; i < count; i++) products[i] *= values.integers[i];
    }

    @Override
    public void merge(int from, int count) {
        for (int i = 0; i < count; i++) products[i] *= products[from + i];
    }

    @Override
    public void save(MemorySegment to, int count) {
        MemorySegment.copy(products, 0, to, JAVA_LONG_UNALIGNED, 0, count);
    }

    @Override
    public void restore(MemorySegment from, int at, int count) {
        MemorySegment.copy(from, JAVA_LONG_UNALIGNED, 0, products, at, count);
    }

    @Override
    public void finish(Chunk results, int count) {
        System.arraycopy(products, 0, results.integers, 0, count);
    }
}

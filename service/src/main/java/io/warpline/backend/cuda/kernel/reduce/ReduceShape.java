package io.warpline.backend.cuda.kernel.reduce;

import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;

/**
 * How a reduction's work is divided among threads and blocks; it mirrors the struct {@code WorkSplit} of
 * reduce/reduction.cuh. Counts are in packs (vector accesses) along whichever side is packed.
 *
 * @param lanes the threads of a block that share an output
 * @param groups the blocks that cover the outputs once
 * @param splits the blocks that share an output
 */
public record ReduceShape(long outputs, long length, int lanes, long groups, long splits) {
    private static final int WARP = 32;
    /** Enough to keep memory busy. On an H100, 32 and 128 were slower: each block leaves partial results to join. */
    private static final int BLOCKS_PER_MULTIPROCESSOR = 8;
    /** A thread should go round its loop this often to pay for joining with other warps or blocks. */
    private static final int MIN_ITERATIONS = 4;
    /** This many neighbours read a whole cache line. More on a short row spend their time joining. */
    private static final int MIN_LANES = 8;
    /** Keeps a block short, and a float64 sum a tree. */
    private static final int MAX_ITERATIONS = 1 << 13;

    static ReduceShape alongRows(long rows, long packs, int threads, int unroll, Target target) {
        long iterations = Math.ceilDiv(packs, unroll);
        boolean rowsFillTheGpu = rows * WARP >= (long) threads * BLOCKS_PER_MULTIPROCESSOR * target.multiprocessors();
        long lanes =
                rowsFillTheGpu ? Math.min(iterations, Math.max(iterations / MIN_ITERATIONS, MIN_LANES)) : iterations;
        return divide(rows, packs, powerOfTwo(lanes, threads), threads, unroll, target);
    }

    static ReduceShape downColumns(long packs, long rows, int threads, int unroll, Target target) {
        int across = powerOfTwo(packs, WARP);
        int lanes = powerOfTwo(Math.ceilDiv(rows, (long) unroll * MIN_ITERATIONS), threads / across);
        return divide(packs, rows, lanes, threads, unroll, target);
    }

    private static ReduceShape divide(long outputs, long length, int lanes, int threads, int unroll, Target target) {
        long groups = Math.ceilDiv(outputs, threads / lanes);
        long iterations = Math.ceilDiv(length, (long) lanes * unroll);
        long toFill = (long) BLOCKS_PER_MULTIPROCESSOR * target.multiprocessors() / groups;
        long splits = Math.max(Math.min(toFill, iterations / MIN_ITERATIONS), Math.ceilDiv(iterations, MAX_ITERATIONS));
        return new ReduceShape(outputs, length, lanes, groups, Math.max(splits, 1));
    }

    /** The least power of two that reaches {@code count}, but at most {@code limit}, which is one too. */
    public static int powerOfTwo(long count, int limit) {
        return Integer.highestOneBit(2 * Math.clamp(count, 1, limit) - 1);
    }

    long blocks() {
        return groups * splits;
    }

    Struct struct(double divisor) {
        return Struct.EMPTY
                .int64("outputs", outputs)
                .int64("length", length)
                .int64("lanes", lanes)
                .int64("groups", groups)
                .int64("splits", splits)
                .float64("divisor", divisor);
    }
}

package io.warpline.backend.cuda.kernel.rows;

import io.warpline.backend.cuda.kernel.reduce.ReduceShape;
import io.warpline.backend.cuda.launch.Target;
import java.util.Optional;

/**
 * How a row is divided among the threads that hold it in their registers.
 *
 * @param lanes the threads of one row, a power of two; more than a block has make a cluster
 * @param packs the packs that each of them holds
 * @param threads the size of a block
 */
record RowsShape(int lanes, int packs, int threads) {
    private static final int WARP = 32;
    /** The size of a block that several rows share. */
    private static final int SHARED_THREADS = 128;
    /** A row gets more threads than this only if their registers are full, since an SM then holds just one block. */
    private static final int THREADS = 256;

    private static final int MAX_THREADS = 512;
    /** The largest cluster that every GPU with clusters runs. */
    private static final int MAX_CLUSTER = 8;

    /**
     * Empty if the row is too long for the chip.
     *
     * @param rowPacks the packs in a row
     * @param wanted the packs a thread that keep memory busy
     * @param most the packs a thread that its registers hold
     * @param minLanes the fewest threads that may share a row, if it has as many packs
     */
    static Optional<RowsShape> of(long rowPacks, int wanted, int most, int minLanes, Target target) {
        int cluster = target.hasClusters() ? MAX_CLUSTER : 1;
        int mostLanes = MAX_THREADS * cluster;
        long fewest = Math.ceilDiv(rowPacks, most);
        if (fewest > mostLanes) {
            return Optional.empty();
        }
        int least = ReduceShape.powerOfTwo(fewest, mostLanes);
        int lanes = Math.max(least, ReduceShape.powerOfTwo(Math.ceilDiv(rowPacks, Math.min(wanted, most)), THREADS));
        lanes = (int) Math.max(lanes, Math.min(minLanes, Long.highestOneBit(rowPacks)));
        int threads =
                lanes <= WARP ? SHARED_THREADS : lanes <= MAX_THREADS ? lanes : Math.max(THREADS, lanes / cluster);
        return Optional.of(new RowsShape(lanes, (int) Math.ceilDiv(rowPacks, lanes), threads));
    }

    long blocks(long rows) {
        return Math.ceilDiv(rows * lanes, threads);
    }
}

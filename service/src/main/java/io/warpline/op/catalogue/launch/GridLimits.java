package io.warpline.op.catalogue.launch;

import io.warpline.primitive.Dim3;
import io.warpline.problem.Problem;
import java.util.List;

/** Makes a grid, a block or a cluster of the extents that a client gave, within the limits of CUDA itself. */
public final class GridLimits {
    private static final Dim3 MAX_GRID = new Dim3(Integer.MAX_VALUE, 65535, 65535);
    private static final Dim3 MAX_BLOCK = new Dim3(1024, 1024, 64);
    private static final int MAX_BLOCK_THREADS = 1024;

    private GridLimits() {}

    public static Dim3 grid(List<Long> given) {
        return extents("grid", given, MAX_GRID, Long.MAX_VALUE);
    }

    public static Dim3 block(List<Long> given) {
        return extents("block", given, MAX_BLOCK, MAX_BLOCK_THREADS);
    }

    public static Dim3 cluster(List<Long> given, int maxBlocks) {
        return extents("cluster", given, MAX_GRID, maxBlocks);
    }

    public static void requireDivides(Dim3 cluster, Dim3 grid) {
        if (grid.x() % cluster.x() != 0 || grid.y() % cluster.y() != 0 || grid.z() % cluster.z() != 0) {
            throw Problem.invalid(
                    "cluster",
                    "the cluster %s does not divide the grid %s; make each extent of the grid a multiple."
                            .formatted(cluster.toList(), grid.toList()));
        }
    }

    /** The smallest grid of whole clusters that has at least so many threads along each axis. CUDA has no empty grid. */
    static Dim3 covering(List<Long> threads, Dim3 block, Dim3 cluster) {
        requireOneToThree("threads", threads);
        int[] blocks = {cluster.x(), cluster.y(), cluster.z()};
        for (int axis = 0; axis < threads.size(); axis++) {
            long clusterThreads = (long) blocks[axis] * block.toList().get(axis);
            long most = MAX_GRID.toList().get(axis) / blocks[axis] * clusterThreads;
            if (threads.get(axis) < 0 || threads.get(axis) > most) {
                throw Problem.invalid(
                        "threads",
                        "threads is %s; with this block, use 0 to %d along %c."
                                .formatted(threads, most, "xyz".charAt(axis)));
            }
            blocks[axis] *= (int) Math.max(Math.ceilDiv(threads.get(axis), clusterThreads), 1);
        }
        return new Dim3(blocks[0], blocks[1], blocks[2]);
    }

    private static Dim3 extents(String name, List<Long> given, Dim3 most, long mostInAll) {
        requireOneToThree(name, given);
        int[] extents = {1, 1, 1};
        for (int axis = 0; axis < given.size(); axis++) {
            int limit = most.toList().get(axis);
            if (given.get(axis) < 1 || given.get(axis) > limit) {
                throw Problem.invalid(
                        name,
                        "%s is %s; use 1 to %d along %c."
                                .formatted(name, given, Math.min(limit, mostInAll), "xyz".charAt(axis)));
            }
            extents[axis] = given.get(axis).intValue();
        }
        Dim3 result = new Dim3(extents[0], extents[1], extents[2]);
        if (result.count() > mostInAll) {
            throw Problem.invalid(name, "%s is %s; use at most %d in all.".formatted(name, given, mostInAll));
        }
        return result;
    }

    private static void requireOneToThree(String name, List<Long> given) {
        if (given.isEmpty() || given.size() > 3) {
            throw Problem.invalid(name, name + " is " + given + "; give one, two or three extents.");
        }
    }
}

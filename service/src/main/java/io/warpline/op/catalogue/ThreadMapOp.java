package io.warpline.op.catalogue;

import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Term;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.ThreadMap;
import io.warpline.primitive.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/** CUDA's "hello, world": every thread of a launch says where it ran. */
final class ThreadMapOp {
    private static final Dim3 MAX_GRID = new Dim3(Integer.MAX_VALUE, 65535, 65535);
    private static final Dim3 MAX_BLOCK = new Dim3(1024, 1024, 64);
    private static final int MAX_BLOCK_THREADS = 1024;
    /** The largest cluster that every card with clusters takes. */
    private static final int MAX_CLUSTER_BLOCKS = 8;

    private static final Option<List<Long>> GRID =
            Option.required("grid", OptionType.INTEGERS, "Blocks along x, or along x, y and z.");
    private static final Option<List<Long>> BLOCK =
            Option.required("block", OptionType.INTEGERS, "Threads a block along x, or x, y and z; 1,024 at most.");
    private static final Option<List<Long>> CLUSTER = Option.optional(
            "cluster", OptionType.INTEGERS, "Blocks a cluster, 8 at most; 1 by default. Needs compute capability 9.0.");

    static final List<Op> ALL = List.of(new Op.Family("hello", ThreadMap.class)
            .op("thread_map", "One row a thread: global index, block, thread, warp, lane, SM (-1 on the CPU), cluster")
            .options(GRID, BLOCK, CLUSTER)
            .example("{'grid': 2, 'block': 4}")
            .lowersTo(ThreadMapOp::lower));

    private ThreadMapOp() {}

    private static Term lower(OpCall call) {
        Dim3 grid = extents(call, GRID, MAX_GRID, Long.MAX_VALUE);
        Dim3 block = extents(call, BLOCK, MAX_BLOCK, MAX_BLOCK_THREADS);
        Dim3 cluster = extents(call, CLUSTER, MAX_GRID, MAX_CLUSTER_BLOCKS);
        if (grid.x() % cluster.x() != 0 || grid.y() % cluster.y() != 0 || grid.z() % cluster.z() != 0) {
            throw Problem.invalid(
                    "cluster",
                    "the cluster %s does not divide the grid %s; make each extent of the grid a multiple."
                            .formatted(cluster.toList(), grid.toList()));
        }
        long threads = Problem.blaming(
                "grid", () -> Shape.of(grid.count(), block.count()).size());
        View output = call.graph().allocate(DType.INT64, Shape.of(threads, ThreadMap.COLUMNS));
        call.graph().emit(new ThreadMap(grid, block, cluster, output));
        return Term.of(call.graph(), output);
    }

    private static Dim3 extents(OpCall call, Option<List<Long>> option, Dim3 most, long mostInAll) {
        String name = option.name();
        List<Long> given = call.find(option).orElse(List.of(1L));
        if (given.isEmpty() || given.size() > 3) {
            throw Problem.invalid(name, name + " is " + given + "; give one, two or three extents.");
        }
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
}

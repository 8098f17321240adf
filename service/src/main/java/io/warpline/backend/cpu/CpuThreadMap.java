package io.warpline.backend.cpu;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Cores;
import io.warpline.backend.cpu.common.CpuKernel;
import io.warpline.backend.cpu.common.Elements;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.ThreadMap;
import io.warpline.tensor.DType;

/** Simulates {@link ThreadMap}: it writes the row that each GPU thread would write, with -1 for the SM. */
record CpuThreadMap(ThreadMap work) implements CpuKernel {
    private static final int WARP = 32;

    @Override
    public void run(Bindings bindings) {
        Elements out = Elements.of(work.output(), bindings);
        long threads = work.block().count();
        Cores.share(work.grid().count(), threads * ThreadMap.COLUMNS, bindings, _ -> block -> {
            long cluster = clusterOf(block);
            long at = work.output().layout().offset() + block * threads * ThreadMap.COLUMNS;
            for (long thread = 0; thread < threads; thread++) {
                long[] row = {block * threads + thread, block, thread, thread / WARP, thread % WARP, -1, cluster};
                for (long value : row) {
                    DType.INT64.store(out.memory(), at++, value);
                }
            }
        });
    }

    private long clusterOf(long block) {
        Dim3 grid = work.grid();
        Dim3 cluster = work.cluster();
        long x = block % grid.x() / cluster.x();
        long y = block / grid.x() % grid.y() / cluster.y();
        long z = block / grid.x() / grid.y() / cluster.z();
        return (z * (grid.y() / cluster.y()) + y) * (grid.x() / cluster.x()) + x;
    }
}

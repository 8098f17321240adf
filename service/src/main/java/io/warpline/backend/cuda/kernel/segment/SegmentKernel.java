package io.warpline.backend.cuda.kernel.segment;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.common.Fused;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.primitive.Hints;
import io.warpline.primitive.SegmentSum;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sums rows by segment. It builds the partial sums of segment/rows.cuh a level at a time, then launches segment_sum.cu.
 */
public final class SegmentKernel implements CudaKernel {
    public static final String NAME = "segment_sum";

    private static final int THREADS = 256;
    private static final int FAN = 64;
    private static final int MAX_WIDTH = 4;

    private final SegmentSum work;
    private final long packsPerRow;
    private final KernelVariant level;
    private final Grid grid;

    public SegmentKernel(SegmentSum work, Hints hints) {
        this.work = work;
        DType type = work.rows().dtype();
        int widest = Math.min(MAX_WIDTH, Fused.PACK_BYTES / type.bytes());
        int width = work.width() % widest == 0 && work.rows().layout().offset() % widest == 0 ? widest : 1;
        packsPerRow = work.width() / width;
        Defines defines = new Defines(
                Map.of("T", type, "OUT", work.output().dtype(), "ID", work.ids().dtype(), "WIDTH", width, "FAN", FAN));
        level = new KernelVariant("segment", "segment_level", defines, THREADS);
        grid = Grid.covering(new KernelVariant("segment", NAME, defines, THREADS), work.segments() * packsPerRow);
        grid.requireBlock(NAME, hints);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return grid.geometry();
    }

    /** The levels have n / FAN + n / FAN^2 + ... rows. */
    @Override
    public long workspaceBytes() {
        return work.n() / (FAN - 1) * work.width() * Long.BYTES;
    }

    @Override
    public List<KernelVariant> variants() {
        return work.n() < FAN ? List.of(grid.variant()) : List.of(level, grid.variant());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        long[] rows = {
            bindings.address(work.rows()),
            bindings.address(work.ids()),
            bindings.address(work.order()),
            work.n(),
            work.width()
        };
        long below = 0;
        long next = bindings.workspace().address();
        for (long reach = FAN; reach <= work.n(); reach *= FAN) {
            long height = work.n() / reach;
            Grid.covering(level, height * packsPerRow)
                    .launch(
                            launcher,
                            launcher.arguments()
                                    .struct(rows)
                                    .int64(below)
                                    .int64(next)
                                    .int64(reach));
            below = next;
            next += height * work.width() * Long.BYTES;
        }
        grid.launch(
                launcher,
                launcher.arguments()
                        .struct(rows)
                        .int64(bindings.workspace().address())
                        .int64(bindings.address(work.output()))
                        .int64(bindings.address(work.counts()))
                        .int64(work.segments()));
        return this;
    }
}

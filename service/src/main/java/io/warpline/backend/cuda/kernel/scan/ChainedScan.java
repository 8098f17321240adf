package io.warpline.backend.cuda.kernel.scan;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.common.Fused;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Scan;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Launches scan/scan_chained.cu, for long contiguous lines that are too few to give each a warp. */
public final class ChainedScan implements CudaKernel {
    private static final int THREADS = 256;
    private static final int WARP = 32;
    /** A shorter line would leave most of a tile empty. */
    private static final long MIN_LENGTH = 4096;
    /** From this many lines for each SM, a warp to each line keeps memory busy. */
    private static final int LINES_PER_SM = 16;
    /** What a thread holds of a tile, in elements and in packs. */
    private static final int MAX_ELEMENTS = 32;

    private static final int MAX_HALVES = 24;
    private static final int MAX_UNROLL = 8;
    /** The ticket counter comes before the board. */
    private static final long BOARD_OFFSET = 256;

    private final Scan scan;
    private final long tiles;
    private final long lineWords;
    private final Grid grid;

    public static boolean suits(Scan scan, Target target) {
        return scan.inner() == 1
                && scan.n() >= MIN_LENGTH
                && scan.outer() < (long) LINES_PER_SM * target.multiprocessors();
    }

    public ChainedScan(Scan scan, Hints hints) {
        this.scan = scan;
        int widest = Fused.PACK_BYTES / scan.output().dtype().bytes();
        boolean aligned = scan.input().layout().offset() % widest == 0 && (scan.outer() == 1 || scan.n() % widest == 0);
        int width = aligned ? widest : 1;
        int unroll = Math.min((scan.input().dtype().isHalf() ? MAX_HALVES : MAX_ELEMENTS) / width, MAX_UNROLL);
        tiles = Math.ceilDiv(scan.n(), THREADS * unroll * width);
        // Each level has a 32nd of the sums of the one below, so all together have less than a 31st more than the
        // first.
        lineWords = 2 * (tiles + tiles / (WARP - 1));
        Defines defines = new Defines(Map.of(
                "T", scan.input().dtype(),
                "OUT", scan.output().dtype(),
                "LANES", WARP,
                "WIDTH", width,
                "UNROLL", unroll));
        grid = new Grid(new KernelVariant("scan", "scan_chained", defines, THREADS), scan.outer() * tiles);
        grid.requireBlock(ScanKernel.NAME, hints);
    }

    @Override
    public String name() {
        return ScanKernel.NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return grid.geometry();
    }

    @Override
    public long workspaceBytes() {
        return BOARD_OFFSET + scan.outer() * lineWords * Long.BYTES;
    }

    @Override
    public List<KernelVariant> variants() {
        return List.of(grid.variant());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        long workspace = bindings.workspace().address();
        launcher.zero(bindings.workspace().slice(0, workspaceBytes()));
        grid.launch(
                launcher,
                launcher.arguments()
                        .int64(bindings.address(scan.input()))
                        .int64(bindings.address(scan.output()))
                        .int64(workspace)
                        .int64(workspace + BOARD_OFFSET)
                        .int64(scan.n())
                        .int32((int) tiles)
                        .int64(lineWords));
        return this;
    }
}

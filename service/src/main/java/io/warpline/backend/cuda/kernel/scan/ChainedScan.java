package io.warpline.backend.cuda.kernel.scan;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.common.Fused;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Scan;
import java.util.Map;

/** Launches scan/scan_chained.cu, for long contiguous lines that are too few to give each a warp. */
final class ChainedScan {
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

    private ChainedScan() {}

    static boolean suits(Scan scan, Target target) {
        return scan.inner() == 1
                && scan.n() >= MIN_LENGTH
                && scan.outer() < (long) LINES_PER_SM * target.multiprocessors();
    }

    static CudaKernel of(Scan scan, Hints hints) {
        int widest = Fused.PACK_BYTES / scan.output().dtype().bytes();
        boolean aligned = scan.input().layout().offset() % widest == 0 && (scan.outer() == 1 || scan.n() % widest == 0);
        int width = aligned ? widest : 1;
        int unroll = Math.min((scan.input().dtype().isHalf() ? MAX_HALVES : MAX_ELEMENTS) / width, MAX_UNROLL);
        long tiles = Math.ceilDiv(scan.n(), THREADS * unroll * width);
        // Each level has a 32nd of the sums of the one below, so the upper levels add less than a 31st.
        long lineWords = 2 * (tiles + tiles / (WARP - 1));
        WorkspaceLayout workspace = new WorkspaceLayout();
        Region ticket = workspace.take(Integer.BYTES);
        Region tileSums = workspace.take(scan.outer() * lineWords * Long.BYTES);
        Defines defines = new Defines(Map.of(
                "T", scan.input().dtype(),
                "OUT", scan.output().dtype(),
                "LANES", WARP,
                "WIDTH", width,
                "UNROLL", unroll));
        Grid grid = new Grid(new KernelVariant("scan", "scan_chained", defines, THREADS), scan.outer() * tiles);
        grid.requireBlock(ScanKernel.NAME, hints);

        Outline outline = Outline.of(ScanKernel.NAME, grid).withWorkspace(workspace);
        return CudaKernel.of(outline, (launcher, bindings) -> {
            launcher.zero(ticket.through(tileSums).memory(bindings));
            launcher.launch(grid.with(Struct.EMPTY
                    .pointer("input", bindings.address(scan.input()))
                    .pointer("output", bindings.address(scan.output()))
                    .pointer("ticket", ticket.address(bindings))
                    .pointer("tile_sums", tileSums.address(bindings))
                    .int64("n", scan.n())
                    .int32("tiles", (int) tiles)
                    .int64("line_words", lineWords)));
        });
    }
}

package io.warpline.backend.cuda.kernel.order;

import static io.warpline.backend.cuda.kernel.order.SortKernels.address;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sorts long rows with a radix sort, one byte of the key a pass. One launch builds the histograms of all bytes, and
 * then one launch for each byte scatters.
 */
final class RadixSort implements CudaKernel {
    static final String NAME = "radix";

    private static final int DIGITS = 256;
    private static final int COUNT_THREADS = 256;
    private static final int COUNT_ITEMS = 16;
    private static final int COUNT_BLOCKS_PER_SM = 8;
    private static final long MAX_SPAN = 1 << 30;

    /** What a thread of radix_scatter holds of values and indices. It must fit 64 registers. */
    private static final int BYTES_PER_THREAD = 128;

    private static final int MAX_ITEMS = 16;
    private static final int THREADS_PER_SM = 1024;
    /** With this much, a tile can be twice as long, so that it writes longer runs and has fewer tiles to look back over. */
    private static final int LARGE_SHARED_BYTES = 96 << 10;

    private final Sort sort;
    private final int passes;
    private final long spans;
    private final long spanLength;
    private final long tiles;
    private final Grid count;
    private final Grid scatter;
    private final WorkspaceLayout scratch = new WorkspaceLayout();
    private final long tickets;
    private final long totals;
    private final long progress;
    /** Those three come first in the workspace, and start as zeros. */
    private final long zeroedBytes;
    /** Passes before the last write to these in turn. */
    private final long[] values = new long[2];

    private final long[] indices = new long[2];

    RadixSort(Sort sort, Hints hints, Target target) {
        this.sort = sort;
        DType type = sort.input().dtype();
        DType index = sort.n() < 1L << Integer.SIZE ? DType.UINT32 : DType.UINT64;
        boolean indexed = sort.indices().isPresent();
        int indexBytes = indexed ? index.bytes() : 0;
        passes = type.bytes();

        long countTile = COUNT_THREADS * COUNT_ITEMS;
        long wanted = Math.ceilDiv((long) COUNT_BLOCKS_PER_SM * target.multiprocessors(), sort.rows());
        spanLength = Math.min(Math.ceilDiv(sort.n(), wanted * countTile) * countTile, MAX_SPAN);
        spans = Math.ceilDiv(sort.n(), spanLength);
        Defines counting = new Defines(Map.of("T", type, "ITEMS", COUNT_ITEMS));
        count = new Grid(new KernelVariant("order", "radix_count", counting, COUNT_THREADS), sort.rows() * spans);

        int threads = target.maxSharedBytes() >= LARGE_SHARED_BYTES ? 2 * DIGITS : DIGITS;
        int items = Math.min(MAX_ITEMS, BYTES_PER_THREAD / (Math.max(type.bytes(), Integer.BYTES) + indexBytes));
        tiles = Math.ceilDiv(sort.n(), threads * items);
        Defines scattering = new Defines(Map.of(
                "T",
                type,
                "ITEMS",
                items,
                "INDEX",
                index,
                "INDEXED",
                indexed,
                "BLOCKS_PER_SM",
                THREADS_PER_SM / threads));
        int sharedBytes = threads * items * (type.bytes() + indexBytes);
        scatter = new Grid(
                new KernelVariant("order", "radix_scatter", scattering, threads, sharedBytes), sort.rows() * tiles);
        scatter.requireBlock(NAME, hints);

        tickets = scratch.take((long) passes * Integer.BYTES);
        totals = scratch.take(sort.rows() * passes * DIGITS * Long.BYTES);
        progress = scratch.take(scatter.blocks() * DIGITS * Long.BYTES);
        zeroedBytes = scratch.bytes();
        for (int turn = 0; turn < Math.min(passes - 1, 2); turn++) {
            values[turn] = scratch.take(sort.input().type().bytes());
            indices[turn] = scratch.take(sort.input().shape().size() * indexBytes);
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return scatter.geometry();
    }

    @Override
    public long workspaceBytes() {
        return scratch.bytes();
    }

    @Override
    public List<KernelVariant> variants() {
        return List.of(count.variant(), scatter.variant());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        long workspace = bindings.workspace().address();
        long valuesIn = bindings.address(sort.input());
        long indicesIn = 0;
        launcher.zero(bindings.workspace().slice(0, zeroedBytes));
        count.launch(
                launcher,
                launcher.arguments()
                        .int64(valuesIn)
                        .int64(workspace + totals)
                        .int64(sort.n())
                        .int32((int) spans)
                        .int64(spanLength)
                        .int64(SortKernels.flip(sort)));
        for (int pass = 0; pass < passes; pass++) {
            boolean last = pass == passes - 1;
            long valuesOut = last ? address(sort.values(), bindings) : workspace + values[pass % 2];
            long indicesOut = last ? 0 : workspace + indices[pass % 2];
            scatter.launch(
                    launcher,
                    launcher.arguments()
                            .int64(valuesIn)
                            .int64(indicesIn)
                            .int64(workspace + totals)
                            .int64(workspace + tickets)
                            .int64(workspace + progress)
                            .int64(valuesOut)
                            .int64(indicesOut)
                            .int64(address(sort.indices(), bindings))
                            .int64(sort.n())
                            .int64(last ? sort.k() : sort.n())
                            .int32((int) tiles)
                            .int32(pass)
                            .int64(SortKernels.flip(sort)));
            valuesIn = valuesOut;
            indicesIn = indicesOut;
        }
        return this;
    }
}

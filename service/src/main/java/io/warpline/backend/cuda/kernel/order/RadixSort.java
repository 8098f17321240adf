package io.warpline.backend.cuda.kernel.order;

import static io.warpline.backend.cuda.kernel.order.SortKernels.address;
import static java.util.Map.entry;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;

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
    private final WorkspaceLayout workspace = new WorkspaceLayout();
    private final Region tickets;
    private final Region totals;
    private final Region progress;
    /** The passes before the last write to these in turn. */
    private final Region[] values = new Region[2];

    private final Region[] indices = new Region[2];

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
        Defines scattering = new Defines(Map.ofEntries(
                entry("T", type),
                entry("ITEMS", items),
                entry("INDEX", index),
                entry("INDEXED", indexed),
                entry("BLOCKS_PER_SM", THREADS_PER_SM / threads)));
        int sharedBytes = threads * items * (type.bytes() + indexBytes);
        scatter = new Grid(
                new KernelVariant("order", "radix_scatter", scattering, threads, sharedBytes), sort.rows() * tiles);
        scatter.requireBlock(NAME, hints);

        tickets = workspace.take((long) passes * Integer.BYTES);
        totals = workspace.take(sort.rows() * passes * DIGITS * Long.BYTES);
        progress = workspace.take(scatter.blocks() * DIGITS * Long.BYTES);

        for (int turn = 0; turn < Math.min(passes - 1, 2); turn++) {
            values[turn] = workspace.take(sort.input().type().bytes());
            indices[turn] = workspace.take(sort.input().shape().size() * indexBytes);
        }
    }

    @Override
    public Outline outline() {
        return Outline.of(NAME, scatter).withVariants(List.of(count.variant())).withWorkspace(workspace);
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        long valuesIn = bindings.address(sort.input());
        long indicesIn = 0;
        launcher.zero(tickets.through(progress).memory(bindings));
        launcher.launch(count.with(Struct.EMPTY
                .pointer("input", valuesIn)
                .pointer("totals", totals.address(bindings))
                .int64("n", sort.n())
                .int32("spans", (int) spans)
                .int64("span_length", spanLength)
                .int64("flip", SortKernels.flip(sort))));
        for (int pass = 0; pass < passes; pass++) {
            boolean last = pass == passes - 1;
            long valuesOut = last ? address(sort.values(), bindings) : values[pass % 2].address(bindings);
            long indicesOut = last ? 0 : indices[pass % 2].address(bindings);
            launcher.launch(scatter.with(Struct.EMPTY
                    .pointer("input", valuesIn)
                    .pointer("indices_in", indicesIn)
                    .pointer("totals", totals.address(bindings))
                    .pointer("tickets", tickets.address(bindings))
                    .pointer("progress", progress.address(bindings))
                    .pointer("values", valuesOut)
                    .pointer("indices_out", indicesOut)
                    .pointer("result", address(sort.indices(), bindings))
                    .int64("n", sort.n())
                    .int64("k", last ? sort.k() : sort.n())
                    .int32("tiles", (int) tiles)
                    .int32("pass", pass)
                    .int64("flip", SortKernels.flip(sort))));
            valuesIn = valuesOut;
            indicesIn = indicesOut;
        }
        return this;
    }
}

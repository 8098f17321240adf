package io.warpline.backend.cuda.kernel.order;

import static io.warpline.backend.cuda.kernel.order.SortKernels.address;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Launches order/threshold.cu. Rows too few to fill the GPU are cut into spans, whose winners meet in a later round. */
final class ThresholdSelect implements CudaKernel {
    static final String NAME = "threshold";

    private static final int BLOCKS_PER_SM = 4;
    /** Shorter spans would spend their time on the two sorts that each one takes. */
    private static final long MIN_SPAN = 1 << 14;
    /** Keeps a span, with what the last one of a row takes over, within 31 bits. */
    private static final long MAX_SPAN = 1 << 30;

    /** Rows of n, and where in the workspace their spans' winners go, unless each row is one span. */
    private record Round(Grid grid, long n, long spans, long values, long indices) {}

    private final Sort sort;
    private final List<Round> rounds = new ArrayList<>();
    private final WorkspaceLayout scratch = new WorkspaceLayout();

    /** A quarter of a tile, so that each sort makes room for three times as many. */
    static int maxK(DType type) {
        return SortKernels.maxTile(type) / 4;
    }

    ThresholdSelect(Sort sort, Hints hints, Target target) {
        DType type = sort.input().dtype();
        if (sort.k() > maxK(type)) {
            throw Refusals.kernel("the kernel %s finds up to %d %s values a row, not %d; use auto or %s."
                    .formatted(NAME, maxK(type), type, sort.k(), RadixSort.NAME));
        }
        this.sort = sort;
        KernelVariant variant =
                new KernelVariant("order", NAME, new Defines(Map.of("T", type)), SortKernels.threadsFor(4 * sort.k()));
        long wanted = (long) BLOCKS_PER_SM * target.multiprocessors() / sort.rows();
        long n = sort.n();
        long spans;
        do {
            spans = Math.max(Math.min(wanted, n / MIN_SPAN), Math.ceilDiv(n, MAX_SPAN));
            long winners = spans == 1 ? 0 : sort.rows() * spans * sort.k();
            rounds.add(new Round(
                    new Grid(variant, sort.rows() * spans),
                    n,
                    spans,
                    scratch.take(winners * type.bytes()),
                    scratch.take(winners * Long.BYTES)));
            n = spans * sort.k();
        } while (spans > 1);
        rounds.getFirst().grid.requireBlock(NAME, hints);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return rounds.getFirst().grid.geometry();
    }

    @Override
    public long workspaceBytes() {
        return scratch.bytes();
    }

    @Override
    public List<KernelVariant> variants() {
        return List.of(rounds.getFirst().grid.variant());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        long workspace = bindings.workspace().address();
        long input = bindings.address(sort.input());
        long origins = 0;
        for (Round round : rounds) {
            long values = round.spans == 1 ? address(sort.values(), bindings) : workspace + round.values;
            long indices = round.spans == 1 ? address(sort.indices(), bindings) : workspace + round.indices;
            round.grid.launch(
                    launcher,
                    launcher.arguments()
                            .int64(input)
                            .int64(origins)
                            .int64(values)
                            .int64(indices)
                            .int64(round.n)
                            .int32((int) round.spans)
                            .int32((int) sort.k())
                            .int64(SortKernels.flip(sort)));
            input = values;
            origins = indices;
        }
        return this;
    }
}

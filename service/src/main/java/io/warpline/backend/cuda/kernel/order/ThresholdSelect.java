package io.warpline.backend.cuda.kernel.order;

import static io.warpline.backend.cuda.kernel.order.SortKernels.address;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Launches order/threshold.cu. Rows too few to fill the GPU are cut into spans, whose winners meet in a later round. */
final class ThresholdSelect {
    static final String NAME = "threshold";

    private static final int BLOCKS_PER_SM = 4;
    /** Shorter spans would spend their time on the two sorts that each one takes. */
    private static final long MIN_SPAN = 1 << 14;
    /** Keeps a span, with what the last one of a row takes over, within 31 bits. */
    private static final long MAX_SPAN = 1 << 30;

    private ThresholdSelect() {}

    /** Rows of n, and where in the workspace their spans' winners go, unless each row is one span. */
    private record Round(Grid grid, long n, long spans, Region values, Region indices) {}

    /** A quarter of a tile, so that each sort makes room for three times as many. */
    static int maxK(DType type) {
        return SortKernels.maxTile(type) / 4;
    }

    static CudaKernel of(Sort sort, Hints hints, Target target) {
        DType type = sort.input().dtype();
        if (sort.k() > maxK(type)) {
            throw Refusals.kernel("the kernel %s finds up to %d %s values a row, not %d; use auto or %s."
                    .formatted(NAME, maxK(type), type, sort.k(), RadixSort.NAME));
        }
        KernelVariant variant =
                new KernelVariant("order", NAME, new Defines(Map.of("T", type)), SortKernels.threadsFor(4 * sort.k()));
        List<Round> rounds = new ArrayList<>();
        WorkspaceLayout workspace = new WorkspaceLayout();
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
                    workspace.take(winners * type.bytes()),
                    workspace.take(winners * Long.BYTES)));
            n = spans * sort.k();
        } while (spans > 1);
        rounds.getFirst().grid.requireBlock(NAME, hints);

        Outline outline = Outline.of(NAME, rounds.getFirst().grid).withWorkspace(workspace);
        return CudaKernel.of(outline, (launcher, bindings) -> {
            long input = bindings.address(sort.input());
            long origins = 0;
            for (Round round : rounds) {
                long values = round.spans == 1 ? address(sort.values(), bindings) : round.values.address(bindings);
                long indices = round.spans == 1 ? address(sort.indices(), bindings) : round.indices.address(bindings);
                launcher.launch(round.grid.with(Struct.EMPTY
                        .pointer("input", input)
                        .pointer("origins", origins)
                        .pointer("values", values)
                        .pointer("indices", indices)
                        .int64("n", round.n)
                        .int32("spans", (int) round.spans)
                        .int32("k", (int) sort.k())
                        .int64("flip", SortKernels.flip(sort))));
                input = values;
                origins = indices;
            }
        });
    }
}

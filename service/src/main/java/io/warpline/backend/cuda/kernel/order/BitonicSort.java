package io.warpline.backend.cuda.kernel.order;

import static io.warpline.backend.cuda.kernel.order.SortKernels.address;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.Map;

/** Launches order/bitonic.cu, for rows that fit shared memory. */
final class BitonicSort {
    static final String NAME = "bitonic";

    private BitonicSort() {}

    static CudaKernel of(Sort sort, Hints hints) {
        DType type = sort.input().dtype();
        if (sort.n() > SortKernels.maxTile(type)) {
            throw Refusals.kernel("the kernel %s takes rows of up to %d %s values, not %d; use auto or %s."
                    .formatted(NAME, SortKernels.maxTile(type), type, sort.n(), RadixSort.NAME));
        }
        int logRun = Long.SIZE - Long.numberOfLeadingZeros(sort.n() - 1);
        int threads = SortKernels.threadsFor(sort.n());
        Grid grid = new Grid(
                new KernelVariant("order", NAME, new Defines(Map.of("T", type)), threads),
                Math.ceilDiv(sort.rows(), (threads * SortKernels.ITEMS_PER_THREAD) >> logRun));
        grid.requireBlock(NAME, hints);

        return CudaKernel.of(Outline.of(NAME, grid), (launcher, bindings) -> {
            launcher.launch(grid.with(Struct.EMPTY
                    .pointer("input", bindings.address(sort.input()))
                    .pointer("values", address(sort.values(), bindings))
                    .pointer("indices", address(sort.indices(), bindings))
                    .int64("rows", sort.rows())
                    .int32("n", (int) sort.n())
                    .int32("k", (int) sort.k())
                    .int32("log_run", logRun)
                    .int64("flip", SortKernels.flip(sort))));
        });
    }
}

package io.warpline.backend.cuda.kernel.order;

import static io.warpline.backend.cuda.kernel.order.SortKernels.address;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.Map;

/** Launches order/radix_tile.cu, the radix sort's form for rows that fit shared memory. */
final class RadixTileSort {
    private static final int THREADS = 256;
    private static final int MAX_ITEMS = 16;

    private RadixTileSort() {}

    /** The longest row whose values and indices fit the 64 KiB of shared memory that every GPU has. */
    static int maxLength(DType type) {
        return (type.bytes() == Long.BYTES ? 1 : 2) * THREADS * MAX_ITEMS;
    }

    static CudaKernel of(Sort sort, Hints hints) {
        DType type = sort.input().dtype();
        int threads = sort.n() <= THREADS * MAX_ITEMS ? THREADS : 2 * THREADS;
        // An even count halves the variants to compile.
        int items = 2 * (int) Math.ceilDiv(sort.n(), 2 * threads);
        int resident = type.bytes() == Long.BYTES ? 512 : 1024;
        Defines defines = new Defines(Map.of(
                "T", type, "ITEMS", items, "INDEXED", sort.indices().isPresent(), "BLOCKS_PER_SM", resident / threads));
        int sharedBytes = threads * items * (type.bytes() + Short.BYTES);
        Grid grid = new Grid(new KernelVariant("order", "radix_tile", defines, threads, sharedBytes), sort.rows());
        grid.requireBlock(RadixSort.NAME, hints);

        return CudaKernel.of(Outline.of(RadixSort.NAME, grid), (launcher, bindings) -> {
            launcher.launch(grid.with(Struct.EMPTY
                    .pointer("input", bindings.address(sort.input()))
                    .pointer("values", address(sort.values(), bindings))
                    .pointer("result", address(sort.indices(), bindings))
                    .int32("n", (int) sort.n())
                    .int32("k", (int) sort.k())
                    .int64("flip", SortKernels.flip(sort))));
        });
    }
}

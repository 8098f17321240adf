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
import io.warpline.primitive.Hints;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Launches order/bitonic.cu, for rows that fit shared memory. */
final class BitonicSort implements CudaKernel {
    static final String NAME = "bitonic";

    private final Sort sort;
    private final int logRun;
    private final Grid grid;

    BitonicSort(Sort sort, Hints hints) {
        DType type = sort.input().dtype();
        if (sort.n() > SortKernels.maxTile(type)) {
            throw Refusals.kernel("the kernel %s takes rows of up to %d %s values, not %d; use auto or %s."
                    .formatted(NAME, SortKernels.maxTile(type), type, sort.n(), RadixSort.NAME));
        }
        this.sort = sort;
        logRun = Long.SIZE - Long.numberOfLeadingZeros(sort.n() - 1);
        int threads = SortKernels.threadsFor(sort.n());
        grid = new Grid(
                new KernelVariant("order", NAME, new Defines(Map.of("T", type)), threads),
                Math.ceilDiv(sort.rows(), (threads * SortKernels.ITEMS_PER_THREAD) >> logRun));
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

    @Override
    public List<KernelVariant> variants() {
        return List.of(grid.variant());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        grid.launch(
                launcher,
                launcher.arguments()
                        .int64(bindings.address(sort.input()))
                        .int64(address(sort.values(), bindings))
                        .int64(address(sort.indices(), bindings))
                        .int64(sort.rows())
                        .int32((int) sort.n())
                        .int32((int) sort.k())
                        .int32(logRun)
                        .int64(SortKernels.flip(sort)));
        return this;
    }
}

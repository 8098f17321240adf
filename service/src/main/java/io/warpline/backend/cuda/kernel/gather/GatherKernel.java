package io.warpline.backend.cuda.kernel.gather;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.common.Fused;
import io.warpline.backend.cuda.kernel.common.Walk;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Slabs;
import io.warpline.primitive.Gather;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Layout;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Launches gather/gather.cu. */
public final class GatherKernel implements CudaKernel {
    public static final String NAME = "gather";

    private static final int THREADS = 256;
    private static final int SOURCE = 0;

    private final Gather gather;
    private final Walk walk;
    private final long packs;
    private final Slabs slabs;

    public GatherKernel(Gather gather, Hints hints) {
        this.gather = gather;
        Layout source = gather.source().layout();
        Shape shape = gather.output().shape();
        long[] alongAxis = new long[shape.rank()];
        alongAxis[gather.axis()] = 1;
        walk = Walk.of(List.of(source.slice(gather.axis(), 0, 1, 1).broadcast(shape), new Layout(shape, alongAxis, 0)));

        int elementBytes = gather.output().dtype().bytes();
        int width = Fused.PACK_BYTES / elementBytes;
        while (width > 1 && !packs(width)) {
            width /= 2;
        }
        int threads = Refusals.anyBlock(NAME, hints, THREADS);
        int unroll = width * elementBytes < Long.BYTES ? 8 : 4;
        Defines defines = new Defines(Map.of(
                "ELEMENT_BYTES",
                elementBytes,
                "RANK",
                walk.rank(),
                "WIDTH",
                width,
                "UNROLL",
                unroll,
                "COUNT",
                shape.size() < 1L << Integer.SIZE ? DType.UINT32 : DType.UINT64));
        packs = shape.size() / width;
        slabs = Slabs.of(
                new KernelVariant("gather", NAME, defines, threads),
                Math.ceilDiv(packs, threads * unroll),
                (long) threads * unroll * width,
                Slabs.ELEMENTS_PER_LAUNCH);
    }

    private boolean packs(int width) {
        return walk.packs(SOURCE, width)
                && walk.shape().extent(-1) % width == 0
                && gather.source().layout().stride(gather.axis()) % width == 0
                && gather.output().layout().offset() % width == 0;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return slabs.geometry();
    }

    @Override
    public List<KernelVariant> variants() {
        return List.of(slabs.variant());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        slabs.run(
                launcher,
                bindings,
                it -> it.int64(bindings.address(gather.source()))
                        .int64(bindings.address(gather.indices()))
                        .int64(bindings.address(gather.output()))
                        .struct(walk.struct())
                        .int64(gather.source().shape().extent(gather.axis()))
                        .int64(gather.source().layout().stride(gather.axis()))
                        .int64(gather.check().map(Gather.Check::least).orElse(0L))
                        .int64(gather.check()
                                .map(check -> bindings.memory(check.flag()).address())
                                .orElse(0L))
                        .int64(packs));
        return this;
    }
}

package io.warpline.backend.cuda.kernel.hello;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.ThreadMap;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Optional;

/** Launches hello/thread_map.cu in the client's own shape. */
public final class ThreadMapKernel implements CudaKernel {
    public static final String NAME = "thread_map";

    private static final KernelVariant VARIANT = new KernelVariant("hello", NAME, Defines.NONE, Refusals.MAX_THREADS);

    /** The most that every GPU with clusters can schedule. */
    private static final int MAX_CLUSTER_BLOCKS = 8;

    private final ThreadMap map;

    public ThreadMapKernel(ThreadMap map, Hints hints, Target target) {
        this.map = map;
        int threads = (int) map.block().count();
        Refusals.blockAmong(NAME, hints, List.of(threads), threads);
        long blocks = map.cluster().count();
        if (blocks > 1 && !target.hasClusters()) {
            throw refusal("clusters need compute capability 9.0 or later, and this GPU has %s; leave cluster out."
                    .formatted(target.computeCapability()));
        }
        if (blocks > MAX_CLUSTER_BLOCKS) {
            throw refusal("a cluster cannot hold %d blocks; use at most %d.".formatted(blocks, MAX_CLUSTER_BLOCKS));
        }
    }

    private static Problem refusal(String detail) {
        return new Problem(Code.KERNEL_REFUSED, detail).inField("cluster");
    }

    @Override
    public Outline outline() {
        return new Outline(NAME, Optional.of(new Kernel.Geometry(map.grid(), map.block())), List.of(VARIANT), 0);
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        Struct arguments = Struct.EMPTY.pointer("rows", bindings.address(map.output()));
        launcher.launch(new Launch(VARIANT, map.grid(), map.block(), map.cluster(), arguments));
        return this;
    }
}

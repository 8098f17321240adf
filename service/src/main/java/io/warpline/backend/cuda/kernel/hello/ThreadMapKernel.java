package io.warpline.backend.cuda.kernel.hello;

import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launch;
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
public final class ThreadMapKernel {
    public static final String NAME = "thread_map";

    private static final KernelVariant VARIANT = new KernelVariant("hello", NAME, Defines.NONE, Refusals.MAX_THREADS);

    /** The most that every GPU with clusters can schedule. */
    private static final int MAX_CLUSTER_BLOCKS = 8;

    private ThreadMapKernel() {}

    public static CudaKernel of(ThreadMap map, Hints hints, Target target) {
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

        Outline outline =
                new Outline(NAME, Optional.of(new Kernel.Geometry(map.grid(), map.block())), List.of(VARIANT), 0);
        return CudaKernel.of(outline, (launcher, bindings) -> {
            Struct arguments = Struct.EMPTY.pointer("rows", bindings.address(map.output()));
            launcher.launch(new Launch(VARIANT, map.grid(), map.block(), map.cluster(), arguments));
        });
    }

    private static Problem refusal(String detail) {
        return new Problem(Code.KERNEL_REFUSED, detail).inField("cluster");
    }
}

package io.warpline.backend.cuda.launch;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.KernelVariant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** How one primitive runs on a GPU. It is immutable and holds nothing of a device, so it is tested without one. */
public interface CudaKernel {
    /** Makes a kernel from the function that enqueues its work. It never hands that work to another kernel. */
    static CudaKernel of(Outline outline, BiConsumer<Launcher, Bindings> work) {
        record Simple(Outline outline, BiConsumer<Launcher, Bindings> work) implements CudaKernel {
            @Override
            public CudaKernel run(Launcher launcher, Bindings bindings) {
                work.accept(launcher, bindings);
                return this;
            }
        }
        return new Simple(outline, work);
    }

    Outline outline();

    /** Puts the work in the launcher's stream, and returns this kernel, or the one that it handed over to. */
    CudaKernel run(Launcher launcher, Bindings bindings);

    default String name() {
        return outline().name();
    }

    default Optional<Kernel.Geometry> geometry() {
        return outline().geometry();
    }

    default List<KernelVariant> variants() {
        return outline().variants();
    }

    default long workspaceBytes() {
        return outline().workspaceBytes();
    }
}

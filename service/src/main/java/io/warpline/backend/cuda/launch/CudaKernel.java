package io.warpline.backend.cuda.launch;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.KernelVariant;
import java.util.List;
import java.util.Optional;

/** How one primitive runs on a GPU. It is immutable and holds nothing of a device, so it is tested without one. */
public interface CudaKernel {
    /** Part of the public API: clients choose kernels by it. */
    String name();

    /** The shape of the main launch, unless a library makes it. */
    Optional<Kernel.Geometry> geometry();

    default long workspaceBytes() {
        return 0;
    }

    /** All that {@link #run} may launch, so that it can be compiled off the lanes. */
    List<KernelVariant> variants();

    /** Puts the work in the launcher's stream, and returns this kernel, or the one that it handed over to. */
    CudaKernel run(Launcher launcher, Bindings bindings);
}

package io.warpline.backend.cpu.common;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;

/** A kernel that runs on the CPU. Its results never depend on how many cores share the work. */
public interface CpuKernel extends Kernel {
    /** Once this returns or throws, no thread touches the bound memory. */
    void run(Bindings bindings);
}

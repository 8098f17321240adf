package io.warpline.backend.cpu.common;

import io.warpline.backend.Bindings;

/** A kernel that runs on the CPU. Its results never depend on how many cores share the work. */
public interface CpuKernel {
    default long workspaceBytes() {
        return 0;
    }

    /** Once this returns or throws, no thread touches the bound memory. */
    void run(Bindings bindings);
}

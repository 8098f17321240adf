package io.warpline.backend.cpu;

import io.warpline.backend.Kernel;
import io.warpline.backend.cpu.common.CpuKernel;

/** Adapts a {@link CpuKernel} to the executor's {@link Kernel}, under the name that {@link CpuDevice} gives it. */
record NamedKernel(String name, CpuKernel kernel) implements Kernel {
    @Override
    public long workspaceBytes() {
        return kernel.workspaceBytes();
    }
}

package io.warpline.backend.cuda;

import io.warpline.backend.Kernel;
import io.warpline.backend.LoadedKernel;
import io.warpline.backend.cuda.compile.Modules;
import io.warpline.backend.cuda.launch.CudaKernel;
import java.util.Optional;

/** Adapts a {@link CudaKernel} to the executor's {@link Kernel}, by pairing it with the modules of one GPU. */
record SelectedKernel(CudaKernel kernel, Modules modules) implements Kernel {
    @Override
    public String name() {
        return kernel.name();
    }

    @Override
    public Optional<Geometry> geometry() {
        return kernel.geometry();
    }

    @Override
    public Optional<LoadedKernel> resources() {
        return kernel.variants().stream()
                .filter(variant -> variant.name().equals(kernel.name()))
                .findFirst()
                .map(modules::describe);
    }

    @Override
    public long workspaceBytes() {
        return kernel.workspaceBytes();
    }

    @Override
    public void load() {
        modules.load(kernel.variants());
    }
}

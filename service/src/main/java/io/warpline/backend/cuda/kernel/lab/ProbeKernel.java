package io.warpline.backend.cuda.kernel.lab;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.KernelArguments;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Optional;

/** Launches a kernel of lab/ as its experiment says. */
public record ProbeKernel(Probe probe) implements CudaKernel {
    @Override
    public String name() {
        return probe.kernel();
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return Optional.of(new Kernel.Geometry(
                Dim3.of(probe.grid().blocks()), Dim3.of(probe.grid().threads())));
    }

    @Override
    public List<KernelVariant> variants() {
        return List.of(variant());
    }

    private KernelVariant variant() {
        Probe.Grid grid = probe.grid();
        return new KernelVariant(
                "lab", probe.kernel(), new Defines(probe.constants()), grid.threads(), grid.sharedBytes());
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        KernelArguments arguments = launcher.arguments();
        probe.inputs().forEach(input -> arguments.int64(bindings.address(input)));
        arguments.int64(bindings.address(probe.output()));
        probe.arguments().forEach(arguments::int32);
        Probe.Grid grid = probe.grid();
        launcher.launch(variant(), Dim3.of(grid.blocks()), Dim3.of(grid.threads()), Dim3.of(grid.cluster()), arguments);
        return this;
    }
}

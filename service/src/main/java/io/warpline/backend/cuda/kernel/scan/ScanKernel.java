package io.warpline.backend.cuda.kernel.scan;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Scan;
import io.warpline.primitive.View;

/** Computes a running sum along one axis of a tensor, with the launches of a {@link SpanScan}. */
public final class ScanKernel implements CudaKernel {
    public static final String NAME = "scan";

    private final Scan scan;
    private final WorkspaceLayout workspace = new WorkspaceLayout();
    private final SpanScan launches;

    public ScanKernel(Scan scan, Hints hints, Target target) {
        this.scan = scan;
        View input = scan.input();
        launches = new SpanScan(
                input.shape(),
                input.dtype(),
                scan.output().dtype(),
                input.layout().offset(),
                target,
                workspace);
        launches.grid().requireBlock(NAME, hints);
    }

    @Override
    public Outline outline() {
        return Outline.of(NAME, launches.grid())
                .withVariants(launches.otherVariants())
                .withWorkspace(workspace);
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        launches.run(launcher, bindings, bindings.address(scan.input()), bindings.address(scan.output()));
        return this;
    }
}

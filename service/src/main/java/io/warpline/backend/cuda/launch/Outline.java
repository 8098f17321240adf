package io.warpline.backend.cuda.launch;

import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.primitive.Dim3;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What is known of a {@link CudaKernel} before it runs.
 *
 * @param name part of the public API, since clients choose kernels by it
 * @param geometry the shape of the main launch, unless a library makes it
 * @param variants all that the kernel may launch, so that they can be compiled off the lanes
 */
public record Outline(
        String name, Optional<Kernel.Geometry> geometry, List<KernelVariant> variants, long workspaceBytes) {
    /** A kernel whose main launch has this grid. */
    public static Outline of(String name, Grid main) {
        Dim3 blocks = Dim3.of((int) Math.min(main.blocks(), Integer.MAX_VALUE));
        Kernel.Geometry geometry =
                new Kernel.Geometry(blocks, Dim3.of(main.variant().threads()));
        return new Outline(name, Optional.of(geometry), List.of(main.variant()), 0);
    }

    /** A kernel whose main work is done by a library or by copies. */
    public static Outline of(String name) {
        return new Outline(name, Optional.empty(), List.of(), 0);
    }

    public Outline withVariants(List<KernelVariant> more) {
        List<KernelVariant> all = new ArrayList<>(variants);
        all.addAll(more);
        return new Outline(name, geometry, List.copyOf(all), workspaceBytes);
    }

    public Outline withWorkspace(WorkspaceLayout workspace) {
        return new Outline(name, geometry, variants, workspace.bytes());
    }
}

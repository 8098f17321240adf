package io.warpline.backend.cuda.kernel.factor;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Slabs;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Factor;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;

/** Hands the matrices of a batch to cuSOLVER one by one. A job cannot stop inside one call of cuSOLVER. */
final class CusolverFactor {
    static final String NAME = "cusolver";

    private static final int THREADS = 512;

    /** A fraction of a second's work for an H100, even in matrices too small to keep it busy. */
    private static final double MULTIPLY_ADDS_PER_SLAB = 0x1p38;

    private static final long MAX_MATRICES_PER_SLAB = 16;
    private static final long MIN_SIDES_PER_SLAB = 64;
    private static final long MAX_SIDES_PER_SLAB = 1 << 20;

    private CusolverFactor() {}

    static CudaKernel of(Factor factor, Target target) {
        Defines defines = new Defines(
                Map.of("KIND", factor.kind().name(), "T", factor.dtype(), "INDEX", DType.INT64, "IN_SHARED", false));
        KernelVariant variant = new KernelVariant("factor", "cusolver_stage", defines, THREADS);
        CusolverMatrix.Workspace workspace = CusolverMatrix.Workspace.of(factor);
        double budget = MULTIPLY_ADDS_PER_SLAB * target.relativeSpeed(DType.FLOAT64);
        long matricesPerSlab = Math.clamp((long) (budget / factor.multiplyAdds()), 1, MAX_MATRICES_PER_SLAB);
        long sidesPerSlab =
                Math.clamp((long) budget / (factor.n() * factor.n()), MIN_SIDES_PER_SLAB, MAX_SIDES_PER_SLAB);

        Outline outline = Outline.of(NAME).withVariants(List.of(variant)).withWorkspace(workspace.layout());
        return CudaKernel.of(outline, (launcher, bindings) -> {
            for (long number = 0; number < factor.batch(); number++) {
                if (number > 0 && number % matricesPerSlab == 0) {
                    Slabs.pause(launcher, bindings);
                }
                new CusolverMatrix(factor, number, variant, workspace, launcher, bindings).factorize(sidesPerSlab);
            }
        });
    }
}

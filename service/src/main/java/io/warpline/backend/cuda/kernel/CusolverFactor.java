package io.warpline.backend.cuda.kernel;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.Program;
import io.warpline.primitive.Factor;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hands the matrices of a batch to cuSOLVER one by one. A job cannot stop inside one call of cuSOLVER. */
final class CusolverFactor implements CudaKernel {
    static final String NAME = "cusolver";

    private static final int THREADS = 512;

    /** A fraction of a second's work for an H100, even in matrices too small to keep it busy. */
    private static final double MULTIPLY_ADDS_PER_PIECE = 0x1p38;

    private static final long MAX_MATRICES_PER_PIECE = 16;
    private static final long MIN_SIDES_PER_PIECE = 64;
    private static final long MAX_SIDES_PER_PIECE = 1 << 20;

    private final Factor factor;
    private final Program program;
    private final CusolverMatrix.Workspace workspace;
    private final long matricesPerPiece;
    private final long sidesPerPiece;

    CusolverFactor(Factor factor, Target target) {
        this.factor = factor;
        Defines defines = new Defines(
                Map.of("KIND", factor.kind().name(), "T", factor.dtype(), "INDEX", DType.INT64, "IN_SHARED", false));
        program = new Program("factor", "cusolver_stage", defines, THREADS);
        workspace = CusolverMatrix.Workspace.of(factor);
        double budget = MULTIPLY_ADDS_PER_PIECE * target.relativeSpeed(DType.FLOAT64);
        matricesPerPiece = Math.clamp((long) (budget / factor.multiplyAdds()), 1, MAX_MATRICES_PER_PIECE);
        sidesPerPiece = Math.clamp((long) budget / (factor.n() * factor.n()), MIN_SIDES_PER_PIECE, MAX_SIDES_PER_PIECE);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return Optional.empty();
    }

    @Override
    public long workspaceBytes() {
        return workspace.bytes();
    }

    @Override
    public List<Program> programs() {
        return List.of(program);
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        for (long number = 0; number < factor.batch(); number++) {
            if (number > 0 && number % matricesPerPiece == 0) {
                Pieces.pause(launcher, bindings);
            }
            new CusolverMatrix(factor, number, program, workspace, launcher, bindings).factorize(sidesPerPiece);
        }
        return this;
    }
}

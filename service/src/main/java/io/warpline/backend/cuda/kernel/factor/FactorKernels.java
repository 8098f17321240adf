package io.warpline.backend.cuda.kernel.factor;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Factor;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Layout;
import io.warpline.primitive.View;
import java.util.List;

/** Chooses between {@link BatchedFactor} and {@link CusolverFactor}, and holds the helpers that both use. */
public final class FactorKernels {
    public static final List<String> NAMES = List.of(BatchedFactor.NAME, CusolverFactor.NAME);

    private FactorKernels() {}

    public static CudaKernel select(Factor factor, Hints hints, Target target) {
        if (hints.block() != null) {
            throw Refusals.block("a factorization's block size follows from its matrices; leave block out.");
        }
        boolean batched = hints.kernel() == null
                ? BatchedFactor.serves(factor) && batchedIsFaster(factor, target)
                : hints.kernel().equals(BatchedFactor.NAME);
        return batched ? new BatchedFactor(factor, target) : new CusolverFactor(factor, target);
    }

    /**
     * The batched kernels give a matrix one multiprocessor, and cuSOLVER gives it the whole GPU but takes the matrices
     * in turn. The times are in microseconds, fitted to an H100's.
     */
    private static boolean batchedIsFaster(Factor factor, Target target) {
        double n = (double) factor.n();
        double steps = switch (factor.kind()) {
            case CHOLESKY, SOLVE -> n;
            case EIGH, SVD, LSTSQ -> n * n / 4;
        };
        double byTeam = steps + factor.multiplyAdds() / 9000;
        double byCusolver = switch (factor.kind()) {
            case CHOLESKY -> 170 + 0.4 * n;
            case SOLVE -> 220 + 2.3 * n;
            case EIGH -> 200 + 12 * n;
            case SVD, LSTSQ -> 700 + 25 * n;
        };
        return byTeam < byCusolver * (double) Math.min(factor.batch(), target.multiprocessors());
    }

    /** The struct Factor of factor/scaling.cuh. */
    static long[] struct(Factor factor, Bindings bindings) {
        Layout a = factor.a().layout();
        Layout b = factor.b().layout();
        List<View> results = factor.results();
        return new long[] {
            bindings.address(factor.a()),
            a.stride(0),
            a.stride(1),
            a.stride(2),
            bindings.address(factor.b()),
            b.stride(0),
            b.stride(1),
            b.stride(2),
            factor.m(),
            factor.n(),
            factor.sides(),
            bindings.address(results.getFirst()),
            results.size() > 1 ? bindings.address(results.get(1)) : 0,
            results.size() > 2 ? bindings.address(results.get(2)) : 0,
            bindings.address(factor.status())
        };
    }

    /** How many integers scaling one matrix takes. */
    static long integers(Factor factor) {
        return 1 + 2 * factor.n() + 2 * factor.sides();
    }
}

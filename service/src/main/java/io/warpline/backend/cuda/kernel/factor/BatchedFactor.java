package io.warpline.backend.cuda.kernel.factor;

import static java.util.Map.entry;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Slabs;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Factor;
import io.warpline.tensor.DType;
import java.util.Locale;
import java.util.Map;

/** Launches factor/batched_*.cu, which give each matrix of a batch a team of threads. */
final class BatchedFactor {
    static final String NAME = "batched";

    // Within these limits one matrix takes a multiprocessor about a second at most, even where float64 is slow.
    private static final long MAX_COLUMNS = 1024;
    private static final double MAX_MULTIPLY_ADDS = 0x1p30;
    private static final long MAX_ROWS = 1 << 16;

    private static final int WARP = 32;
    private static final int MAX_LANES = 512;

    /** An H100 takes some tens of milliseconds over this many. */
    private static final double MULTIPLY_ADDS_PER_LAUNCH = 0x1p35;

    /** Loading, scaling and storing a matrix cost about this many multiply-adds an element. */
    private static final int ELEMENT_COST = 64;

    /** Where matrices lie in the workspace, more blocks for each multiprocessor would wait, and only take memory. */
    private static final int MAX_WAVES_IN_WORKSPACE = 4;

    private BatchedFactor() {}

    /** The struct {@code TeamMemory} of factor/batched.cuh: one team's memory, in float64 words. */
    private record TeamMemory(long leading, long matrixWords, long realWords, long vectorWords) {
        static TeamMemory of(Factor factor) {
            long n = factor.n();
            long leading = factor.m() | 1;
            long matrixWords = switch (factor.kind()) {
                case CHOLESKY -> leading * n;
                case SOLVE -> leading * (n + 1 + factor.sides());
                case EIGH -> leading * (n + 1);
                case SVD, LSTSQ -> leading * (n + factor.sides()) + (n | 1) * n;
            };
            long realWords = switch (factor.kind()) {
                case CHOLESKY, SOLVE -> 2 * n;
                case EIGH -> 4 * n;
                case SVD, LSTSQ -> 6 * n;
            };
            return new TeamMemory(
                    leading, matrixWords, realWords, realWords + Math.ceilDiv(FactorKernels.integers(factor), 2));
        }

        long bytes() {
            return (matrixWords + vectorWords) * Double.BYTES;
        }

        Struct struct() {
            return Struct.EMPTY
                    .int64("leading", leading)
                    .int64("matrix_words", matrixWords)
                    .int64("real_words", realWords)
                    .int64("vector_words", vectorWords);
        }
    }

    static boolean serves(Factor factor) {
        return Math.max(factor.n(), factor.sides()) <= MAX_COLUMNS
                && factor.m() <= MAX_ROWS
                && factor.multiplyAdds() <= MAX_MULTIPLY_ADDS;
    }

    static CudaKernel of(Factor factor, Target target) {
        if (!serves(factor)) {
            throw Refusals.kernel("the kernel %s is for smaller matrices than these; use auto or %s."
                    .formatted(NAME, CusolverFactor.NAME));
        }
        TeamMemory teamMemory = TeamMemory.of(factor);
        boolean inShared = teamMemory.bytes() <= target.maxSharedBytes();
        int lanes = inShared ? lanes(factor) : MAX_LANES;
        int teams = Math.max(1, WARP / lanes);
        Defines defines = new Defines(Map.ofEntries(
                entry("KIND", factor.kind().name()),
                entry("T", factor.dtype()),
                entry("INDEX", DType.INT32),
                entry("LANES", lanes),
                entry("IN_SHARED", inShared)));
        long sharedBytes = inShared ? teams * teamMemory.bytes() : teamMemory.vectorWords * Double.BYTES;
        String function = NAME + "_" + factor.kind().name().toLowerCase(Locale.ROOT);
        KernelVariant variant = new KernelVariant("factor", function, defines, teams * lanes, (int) sharedBytes);

        double blockCost = teams * (factor.multiplyAdds() + (double) (ELEMENT_COST * teamMemory.matrixWords));
        long waves = (long) (MULTIPLY_ADDS_PER_LAUNCH * target.relativeSpeed(DType.FLOAT64) / blockCost)
                / target.multiprocessors();
        long blocksPerLaunch = (long) target.multiprocessors()
                * Math.clamp(waves, 1, inShared ? Integer.MAX_VALUE : MAX_WAVES_IN_WORKSPACE);
        long blocks = Math.ceilDiv(factor.batch(), teams);
        Slabs slabs = new Slabs(variant, blocks, blocksPerLaunch);
        WorkspaceLayout workspace = new WorkspaceLayout();
        Region matrices = workspace.take(inShared ? 0 : slabs.grid().blocks() * teamMemory.matrixWords * Double.BYTES);

        Outline outline = Outline.of(NAME, slabs.grid()).withWorkspace(workspace);
        return CudaKernel.of(outline, (launcher, bindings) -> {
            Struct arguments = Struct.EMPTY
                    .struct("factor", FactorKernels.struct(factor, bindings))
                    .struct("memory", teamMemory.struct())
                    .pointer("workspace", matrices.address(bindings))
                    .int64("batch", factor.batch());
            slabs.run(launcher, bindings, arguments);
        });
    }

    /** The size of a team. Up to a warp, each row gets a thread. Few large matrices fit an SM, so they get more. */
    private static int lanes(Factor factor) {
        long elements = factor.m() * (factor.n() + factor.sides());
        long side = Math.max(factor.m(), factor.sides());
        if (side <= WARP) {
            return side <= 4 ? 4 : side <= 8 ? 8 : side <= 16 ? 16 : WARP;
        }
        return elements <= 2048 ? 64 : elements <= 5120 ? 128 : elements <= 12_288 ? 256 : MAX_LANES;
    }
}

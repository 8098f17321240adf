package io.warpline.backend.cuda.kernel.factor;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Slabs;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Factor;
import io.warpline.primitive.Factor.Kind;

/** Factors one matrix of a batch with cuSOLVER, between the launches of factor/cusolver_stage.cu that scale and store it. */
final class CusolverMatrix {
    private static final int ELEMENTS_PER_THREAD = 4;
    private static final int MAX_BLOCKS = 1024;

    /** The stages of factor/cusolver_stage.cu, in the same order. */
    private enum Stage {
        LOAD,
        MEASURE_COLUMNS,
        MEASURE_ROWS,
        MEASURE_SIDES,
        SCALE,
        DITHER,
        CHECK_VECTORS,
        JUDGE,
        SORT,
        CHECK_COLUMNS,
        CHECK_ROWS,
        SUM_SQUARES,
        STACK,
        TAKE_DIAGONAL,
        CHECK_DAMPING,
        PROJECT,
        STORE
    }

    /** The regions of the workspace. The {@code scratch} is cuSOLVER's own. */
    record Workspace(
            WorkspaceLayout layout,
            Region a,
            Region u,
            Region v,
            Region reals,
            Region integers,
            Region info,
            Region scratch) {
        private static final long BASE_SCRATCH_BYTES = 24 << 20;

        static Workspace of(Factor factor) {
            long n = factor.n();
            boolean svd = factor.kind() == Kind.SVD || factor.kind() == Kind.LSTSQ;
            long rows = factor.m() + (svd ? n : 0);
            // An estimate, since cuSOLVER tells only a caller with a context.
            long cusolverWords = switch (factor.kind()) {
                case CHOLESKY, SOLVE -> n * n;
                case EIGH -> 5 * n * n;
                case SVD, LSTSQ -> (rows + rows / 4 + 4 * n) * n;
            };
            WorkspaceLayout layout = new WorkspaceLayout();
            return new Workspace(
                    layout,
                    layout.take(rows * columns(factor) * Double.BYTES),
                    layout.take(svd ? rows * n * Double.BYTES : 0),
                    layout.take(svd ? n * n * Double.BYTES : 0),
                    layout.take((3 * n + 1 + (svd ? n * factor.sides() : 0)) * Double.BYTES),
                    layout.take(FactorKernels.integers(factor) * Integer.BYTES),
                    layout.take(Integer.BYTES),
                    layout.take(BASE_SCRATCH_BYTES + cusolverWords * Double.BYTES));
        }
    }

    private final Factor factor;
    private final long number;
    private final KernelVariant variant;
    private final Launcher launcher;
    private final Bindings bindings;

    private final long m;
    private final long n;

    // Places in the workspace.
    private final long a;
    private final long u;
    private final long v;
    private final long reals;
    private final DeviceMemory integers;
    private final long info;
    private final DeviceMemory scratch;

    /** The distance between the columns of a, and of u. */
    private long leading;

    private boolean holdsVh;

    CusolverMatrix(
            Factor factor, long number, KernelVariant variant, Workspace parts, Launcher launcher, Bindings bindings) {
        this.factor = factor;
        this.number = number;
        this.variant = variant;
        this.launcher = launcher;
        this.bindings = bindings;

        m = factor.m();
        n = factor.n();
        a = parts.a.address(bindings);
        u = parts.u.address(bindings);
        v = parts.v.address(bindings);
        reals = parts.reals.address(bindings);
        integers = parts.integers.through(parts.info).memory(bindings);
        info = parts.info.address(bindings);
        scratch = parts.scratch.memory(bindings);
    }

    /** The probe of the condition estimate and the right-hand sides follow a's own columns. */
    private static long columns(Factor factor) {
        return factor.n() + (factor.kind() == Kind.SOLVE ? 1 : 0) + factor.sides();
    }

    void factorize(long sidesPerSlab) {
        load(m);
        switch (factor.kind()) {
            case CHOLESKY -> launcher.solver().cholesky(n, a, scratch, info);
            case SOLVE -> solve(sidesPerSlab);
            case EIGH -> {
                eigh();
                launch(Stage.SORT);
            }
            case SVD -> {
                svd();
                launch(Stage.SORT);
            }
            case LSTSQ -> {
                svd();
                launch(Stage.PROJECT);
            }
        }
        launch(Stage.JUDGE);
        launch(Stage.STORE);
    }

    private void solve(long sidesPerSlab) {
        long pivots = reals; // which are free until the matrix is judged
        long unusedStatus = pivots + n * Long.BYTES;
        launcher.solver().lu(n, a, pivots, scratch, info);
        for (long first = n; first < columns(factor); first += sidesPerSlab) {
            if (first > n) {
                Slabs.pause(launcher, bindings);
            }
            long sides = Math.min(sidesPerSlab, columns(factor) - first);
            launcher.solver().solve(n, sides, a, pivots, a + first * n * Double.BYTES, unusedStatus);
        }
    }

    /** The second try is for the matrices that factor/orthogonality.cuh describes. */
    private void eigh() {
        launcher.solver().eigh(n, a, reals, scratch, info);
        launch(Stage.CHECK_VECTORS);
        if (!succeeded()) {
            bindings.checkpoint();
            load(m);
            launch(Stage.DITHER);
            launcher.solver().eigh(n, a, reals, scratch, info);
            launch(Stage.CHECK_VECTORS);
        }
    }

    /** Takes the fastest method that proves accurate on this matrix; factor/polar_svd.cuh describes the first two. */
    private void svd() {
        if (polarSvd() || ((m + n) * n <= Integer.MAX_VALUE && dampedSvd())) {
            return;
        }
        holdsVh = true;
        load(m);
        launch(Stage.DITHER);
        launcher.solver().svd(m, n, a, u, reals, v, scratch, info);
        launch(Stage.CHECK_VECTORS);
    }

    private boolean polarSvd() {
        boolean unperturbed = launcher.solver().polarSvd(leading, n, a, u, reals, v, scratch, info);
        bindings.checkpoint();
        if (!unperturbed) {
            return false;
        }
        launch(Stage.CHECK_COLUMNS);
        launch(Stage.CHECK_ROWS);
        return succeeded();
    }

    private boolean dampedSvd() {
        load(m + n);
        launch(Stage.SUM_SQUARES);
        launch(Stage.STACK);
        if (!polarSvd()) {
            return false;
        }
        long taus = reals + 2 * n * Double.BYTES;
        launcher.solver().qr(m, n, u, leading, taus, scratch, info);
        launch(Stage.TAKE_DIAGONAL);
        launch(Stage.CHECK_DAMPING);
        if (!succeeded()) {
            return false;
        }
        launcher.solver().formQ((int) m, (int) n, u, (int) leading, taus, scratch, info);
        launch(Stage.CHECK_VECTORS);
        return succeeded();
    }

    private boolean succeeded() {
        return launcher.readDuring(info, () -> {}) == 0;
    }

    /** Copies the matrix to columns of this many rows, and scales it. */
    private void load(long rows) {
        leading = rows;
        launcher.zero(integers);
        launch(Stage.LOAD);
        if (factor.kind() == Kind.SOLVE) {
            launch(Stage.MEASURE_COLUMNS);
            launch(Stage.MEASURE_ROWS);
        }
        if (factor.sides() > 0) {
            launch(Stage.MEASURE_SIDES);
        }
        launch(Stage.SCALE);
    }

    @SuppressWarnings("EnumOrdinal") // The kernel lists the stages in the same order.
    private void launch(Stage stage) {
        long blocks = Math.clamp(m * columns(factor) / variant.threads() / ELEMENTS_PER_THREAD, 1, MAX_BLOCKS);
        Grid grid = new Grid(variant, stage == Stage.JUDGE ? 1 : Long.highestOneBit(blocks));
        Struct space = Struct.EMPTY
                .pointer("a", a)
                .pointer("u", u)
                .pointer("v", v)
                .pointer("reals", reals)
                .pointer("integers", integers.address())
                .pointer("info", info)
                .int64("leading", leading)
                .int64("holds_vh", holdsVh ? 1 : 0);
        launcher.launch(grid.with(Struct.EMPTY
                .struct("factor", FactorKernels.struct(factor, bindings))
                .struct("space", space)
                .int64("number", number)
                .int32("stage", stage.ordinal())));
    }
}

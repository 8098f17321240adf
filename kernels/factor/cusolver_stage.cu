// cusolver_stage: one of the steps before and after cuSOLVER factors a large matrix.
// Idea:    they are the batched kernels' own steps, with the whole grid as the team and a launch for each.
// Launch:  block THREADS; a power of two of blocks, and for JUDGE one.
// Needs:   matrices packed by columns; cleared integers before LOAD; 3 n + 1 reals, and for LSTSQ n more for each right-hand side.
// Numbers: scaling by powers of two is exact, and results are rounded once to T.
#include "factor/polar_svd.cuh"
#include "factor/singularity.cuh"

// CusolverMatrix.Stage.
enum Stage {
    LOAD, MEASURE_COLUMNS, MEASURE_ROWS, MEASURE_SIDES, SCALE, DITHER, CHECK_VECTORS, JUDGE, SORT,
    CHECK_COLUMNS, CHECK_ROWS, SUM_SQUARES, STACK, TAKE_DIAGONAL, CHECK_DAMPING, PROJECT, STORE
};

struct Workspace {
    f64 *a, *u, *v, *reals;
    int* integers;
    // What cuSOLVER, or a stage that checks it, says of the matrix: 0 unless it failed.
    int* info;
    // Of a and u.
    i64 leading;
    // Whether v holds its transpose.
    i64 holds_vh;
};

DEVICE void judge(const Work& work, int info) {
    const Team block = {int(threadIdx.x), THREADS};
    bool failed = info != 0;
    if constexpr (KIND == CHOLESKY) failed = failed || cholesky_is_singular(block, work.a, work.n, work.reals);
    if constexpr (KIND == SOLVE) failed = failed || lu_is_singular(block, work.a, work.n, work.reals);
    if (failed && block.leads()) work.report(FAILED);
}

DEVICE void svd_stage(const Team& grid, const Work& work, const Workspace& space, int stage) {
    const Index n = work.n;
    const Matrix u = by_columns(space.u, space.leading);
    const Matrix v = space.holds_vh ? by_columns(space.v, n).transposed() : by_columns(space.v, n);
    const PolarSvd polar = {grid, work, u, v, space.info};
    if (stage == CHECK_COLUMNS) {
        check_lengths(grid, u, space.leading, n, space.info);
        polar.project_probe();
    }
    if (stage == CHECK_VECTORS) {
        check_lengths(grid, u, work.m, n, space.info);
        check_lengths(grid, v, n, n, space.info);
    }
    if (stage == CHECK_ROWS) polar.check_rows();
    if (stage == SUM_SQUARES) polar.sum_squares();
    if (stage == STACK) polar.stack();
    if (stage == TAKE_DIAGONAL) polar.take_diagonal();
    if (stage == CHECK_DAMPING) polar.check_damping();
    if constexpr (KIND == SVD) {
        if (stage == STORE) work.store_svd(grid, u, v);
    } else {
        const Matrix y = by_columns(work.reals + 3 * n + 1, n);
        if (stage == PROJECT) {
            const f64 cut_off = work.cut_off(grid);
            each_by_warp(grid, n * work.sides, [&](Index at) {
                const Index i = at % n, k = at / n;
                const f64 along = grid.sum(work.m, [&](Index row) { return u(row, i) * work.b()(row, k); });
                y(i, k) = fabs(work.reals[i]) > cut_off ? along / work.reals[i] : 0;
            });
        }
        if (stage == STORE) work.store_least_squares(grid, v, y);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
cusolver_stage(const Factor factor, const Workspace space, const i64 number, const int stage) {
    const Team grid = {int(blockIdx.x * THREADS + threadIdx.x), int(gridDim.x * THREADS)};
    const Work work(factor, number, by_columns(space.a, space.leading), space.reals, space.integers);
    if (stage == LOAD) work.load(grid);
    if (HAS_SIDES && stage == MEASURE_SIDES) work.measure_sides(grid);
    if (stage == SCALE) work.scale(grid);
    if (SCALED_AS_A_WHOLE && stage == DITHER) dither(grid, work);
    if (SCALED_AS_A_WHOLE && stage == SORT) work.sort(grid);
    if (stage == JUDGE) judge(work, *space.info);
    if constexpr (KIND == CHOLESKY) {
        if (stage == STORE) work.store_cholesky(grid);
    } else if constexpr (KIND == SOLVE) {
        if (stage == MEASURE_COLUMNS) work.measure_columns(grid);
        if (stage == MEASURE_ROWS) work.measure_rows(grid);
        if (stage == STORE) work.store_solution(grid);
    } else if constexpr (KIND == EIGH) {
        if (stage == CHECK_VECTORS) check_lengths(grid, work.a, work.n, work.n, space.info);
        if (stage == STORE) work.store_eigh(grid, work.a);
    } else {
        svd_stage(grid, work, space, stage);
    }
}

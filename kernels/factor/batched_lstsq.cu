// batched_lstsq: the shortest x that brings a @ x closest to b, for each matrix of a batch.
// Idea:    a team reflects its matrix to bidiagonal form, whose condition is cheap to bound. Only a matrix that may have a
//          singular value under the cut-off needs the QR iteration; the others are solved by substitution.
// Launch:  block THREADS, of THREADS / LANES teams; a team for each matrix; shared memory and workspace as TeamMemory says.
// Needs:   m >= n; the room that Bidiagonal asks for.
// Numbers: float64 with fused multiply-adds, backward stable, rounded once to T.
#include "factor/batched.cuh"
#include "factor/bidiagonal.cuh"

// An upper bound on the ratio of the largest singular value to the smallest. It is infinite or NaN if that is 0.
DEVICE f64 condition_bound(const f64* d, const f64* e, Index n) {
    f64 peak = 0, row_of_inverse = 0, norm_of_inverse = 0;
    for (Index i = n - 1; i >= 0; i--) {
        const f64 coupling = i + 1 < n ? fabs(e[i]) : 0;
        peak = fmax(peak, fmax(fabs(d[i]), coupling));
        row_of_inverse = fma(coupling, row_of_inverse, 1.0) / fabs(d[i]);
        norm_of_inverse = fmax(norm_of_inverse, row_of_inverse);
    }
    return 2 * peak * sqrt(f64(n)) * norm_of_inverse;
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
batched_lstsq(const Factor factor, const TeamMemory memory, f64* workspace, const i64 batch, const i64 first_block) {
    bool in_batch;
    const Team team = my_team();
    const Work work = begin(factor, memory, workspace, batch, first_block, in_batch);
    const Index n = work.n;
    const Matrix b = work.b();
    const Bidiagonal bidiagonal = {team, work};
    f64* const d = bidiagonal.d();
    f64* const e = bidiagonal.e();

    bidiagonal.reduce();
    const bool full_rank = condition_bound(d, e, n) * work.relative_cut_off() < 1;
    for (Index k = team.rank; k < work.sides && full_rank; k += team.size) {
        f64 below = b(n - 1, k) /= d[n - 1];
        for (Index i = n - 2; i >= 0; i--) below = b(i, k) = fma(-e[i], below, b(i, k)) / d[i];
    }
    __syncthreads();
    // What remains of a solved system is the identity, which the steps below leave alone.
    for (Index i = team.rank; i < n && full_rank; i += team.size) {
        d[i] = 1;
        e[i] = 0;
    }
    if (__syncthreads_or(!full_rank)) {
        bidiagonal.diagonalize(b.transposed(), work.sides);
        const f64 cut_off = work.cut_off(team);
        team.each(n, work.sides, [&](Index i, Index k) { return fabs(d[i]) > cut_off ? b(i, k) / d[i] : 0; },
                  [&](Index i, Index k, f64 value) { b(i, k) = value; });
        __syncthreads();
    }
    if (in_batch) work.store_least_squares(team, bidiagonal.v(), b);
}

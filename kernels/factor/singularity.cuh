// Tells from its factors whether a scaled matrix is singular to working precision.
// The CPU's class SingularityCheck applies the same rules, and gives the reasons for them.
#pragma once
#include "factor/scaling.cuh"
#include "factor/triangular.cuh"

// It needs 2 n reals, of which the first n hold the matrix's diagonal.
DEVICE bool cholesky_is_singular(const Team& team, Matrix lower, Index n, f64* reals) {
    const f64* const diagonal = reals;
    const bool suspect = team.peak(n, [&](Index i) { return diagonal[i] / (lower(i, i) * lower(i, i)); }) >= 0x1p20;
    if (!__syncthreads_or(suspect)) return false;

    const Matrix y = by_columns(reals + n, n);
    for (Index i = team.rank; i < n; i += team.size) y(i) = probe(i);
    __syncthreads();
    solve_lower(team, lower, STORED, y, n, 1);
    const f64 quadratic_form = team.sum(n, [&](Index i) { return y(i) * y(i); });
    __syncthreads();
    solve_upper(team, lower.transposed(), STORED, y, n, 1);
    const f64 squared_length = team.sum(n, [&](Index i) { return diagonal[i] * y(i) * y(i); });
    return suspect && !(quadratic_form > (2 + sqrt(f64(n))) * 0x1p-52 * squared_length);
}

// It needs 2 n reals, and in column n the solution for the probe.
DEVICE bool lu_is_singular(const Team& team, Matrix lu, Index n, f64* reals) {
    constexpr f64 MAX_CONDITION = 0x1p51;
    const Matrix y = lu.from(0, n);
    const bool suspect = team.peak(n, y) >= 0x1p28;
    if (!__syncthreads_or(suspect)) return false;

    const Matrix z = by_columns(reals, n);
    for (Index i = team.rank; i < n; i += team.size) z(i) = y(i) < 0 ? -1 : 1;
    __syncthreads();
    solve_lower(team, lu.transposed(), STORED, z, n, 1);
    solve_upper(team, lu.transposed(), ONES, z, n, 1);
    const f64 length = team.sum(n, [&](Index i) { return fabs(y(i)); });
    const f64 normwise = f64(n) * team.peak(n, z);
    const bool ill_conditioned = suspect && !(normwise < MAX_CONDITION && length < infinity());
    if (!__syncthreads_or(ill_conditioned)) return false;

    const Matrix terms = by_columns(reals + n, n);
    for (Index k = team.rank; k < n; k += team.size) {
        f64 left = fabs(z(k));
        f64 right = fabs(lu(k, k) * y(k));
        for (Index i = k + 1; i < n; i++) {
            left += fabs(z(i) * lu(i, k));
            right += fabs(lu(k, i) * y(i));
        }
        terms(k) = left * (right / length);
    }
    __syncthreads();
    const f64 componentwise = team.sum(n, terms);
    return ill_conditioned && !(componentwise < MAX_CONDITION);
}

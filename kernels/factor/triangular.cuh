// Cholesky and LU factorization by panels of columns, and substitution. Each function ends with a barrier.
#pragma once
#include "factor/team.cuh"

// The rest of the matrix is read and written once for this many columns.
constexpr int PANEL = IN_SHARED ? 8 : 16;

// c -= left @ right, where left has PANEL columns. If LOWER, only c's lower triangle changes.
template <bool LOWER>
DEVICE void subtract_panel(const Team& team, Matrix c, Matrix left, Matrix right, Index rows, Index columns) {
    const Share mine = team.share(rows, columns);
    for (Index i = mine.i; i < rows; i += mine.i_step) {
        f64 row[PANEL];
#pragma unroll
        for (int k = 0; k < PANEL; k++) row[k] = left(i, k);
        const auto updated = [&](Index j) {
            f64 value = c(i, j);
#pragma unroll
            for (int k = 0; k < PANEL; k++) value = fma(-row[k], right(k, j), value);
            return value;
        };
        in_groups<2>(mine.j, LOWER ? i + 1 : columns, mine.j_step, updated, [&](Index j, f64 value) { c(i, j) = value; });
    }
    __syncthreads();
}

// Overwrites the lower triangle with its factor. A pivot that is not positive leaves 0 or NaN on the diagonal.
DEVICE void factor_cholesky(const Team& team, Matrix a, Index n) {
    for (Index first = 0; first < n; first += PANEL) {
        const Index end = min(first + PANEL, n);
        for (Index k = first; k < end; k++) {
            for (Index i = k + team.rank; i < n; i += team.size) {
                f64 value = a(i, k);
                for (Index p = first; p < k; p++) value = fma(-a(i, p), a(k, p), value);
                a(i, k) = value;
            }
            __syncthreads();
            const f64 root = sqrt(a(k, k));
            for (Index i = k + 1 + team.rank; i < n; i += team.size) a(i, k) /= root;
            __syncthreads();
            if (team.leads()) a(k, k) = root;
        }
        const Matrix panel = a.from(end, first);
        subtract_panel<true>(team, a.from(end, end), panel, panel.transposed(), n - end, n - end);
    }
}

// A pivot's key is its magnitude, to 10 bits of precision, above its place, which must be under 1024.
constexpr u32 PLACES = 1023;

DEVICE u32 pivot_key(f64 value, Index place) {
    return (u32(__double2hiint(value)) & 0x7FFFFFFF & ~PLACES) | (PLACES - u32(place));
}

template <class Key> DEVICE Index pivot_of(const Team& team, Index count, Key key) {
    return PLACES - (team.fold<u32>(count, key, [](u32 a, u32 b) { return max(a, b); }) & PLACES);
}

// Gaussian elimination with partial pivoting. The first n columns become L and U, and the others c become L^-1 P c.
DEVICE void factor_lu(const Team& team, Matrix a, Index n, Index columns) {
    for (Index first = 0; first < n; first += PANEL) {
        const Index end = min(first + PANEL, n);
        for (Index k = first; k < end; k++) {
            const Index pivot = k + pivot_of(team, n - k, [&](Index i) { return pivot_key(a(k + i, k), i); });
            __syncthreads();
            for (Index j = team.rank; j < columns && pivot != k; j += team.size) {
                const f64 upper = a(k, j);
                a(k, j) = a(pivot, j);
                a(pivot, j) = upper;
            }
            __syncthreads();
            for (Index i = k + 1 + team.rank; i < n; i += team.size) {
                const f64 multiplier = a(i, k) /= a(k, k);
                in_groups(k + 1, end, 1, [&](Index j) { return fma(-multiplier, a(k, j), a(i, j)); },
                         [&](Index j, f64 value) { a(i, j) = value; });
            }
            __syncthreads();
        }
        for (Index j = end + team.rank; j < columns; j += team.size) {
            f64 solved[PANEL];
#pragma unroll
            for (int k = 0; k < PANEL; k++) {
                if (first + k >= end) break;
                solved[k] = a(first + k, j);
#pragma unroll
                for (int p = 0; p < k; p++) solved[k] = fma(-a(first + k, first + p), solved[p], solved[k]);
                a(first + k, j) = solved[k];
            }
        }
        __syncthreads();
        subtract_panel<false>(team, a.from(end, end), a.from(end, first), a.from(first, end), n - end, columns - end);
    }
}

enum Diagonal { STORED, ONES };

// Overwrites b with lower^-1 b.
DEVICE void solve_lower(const Team& team, Matrix lower, Diagonal diagonal, Matrix b, Index n, Index sides) {
    for (Index k = 0; k < n; k++) {
        if (diagonal == STORED) {
            for (Index j = team.rank; j < sides; j += team.size) b(k, j) /= lower(k, k);
            __syncthreads();
        }
        const Matrix below = b.from(k + 1, 0);
        const Matrix column = lower.from(k + 1, k);
        team.each(n - k - 1, sides, [&](Index i, Index j) { return fma(-column(i), b(k, j), below(i, j)); },
                  [&](Index i, Index j, f64 value) { below(i, j) = value; });
        __syncthreads();
    }
}

DEVICE void solve_upper(const Team& team, Matrix upper, Diagonal diagonal, Matrix b, Index n, Index sides) {
    solve_lower(team, upper.reversed(n), diagonal, b.upside_down(n), n, sides);
}

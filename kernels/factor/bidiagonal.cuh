// The SVD of a team's matrix by way of its bidiagonal form. Each function ends with a barrier.
#pragma once
#include "factor/householder.cuh"
#include "factor/qr_iteration.cuh"

// It needs 6 n reals, and room for v, whose leading dimension is n | 1, after the matrix and its right-hand sides.
struct Bidiagonal {
    const Team& team;
    const Work& work;

    DEVICE f64* d() const { return work.reals; }
    DEVICE f64* e() const { return work.reals + work.n; }
    // First the reflectors' scalars, and later the rotations.
    DEVICE f64* lefts() const { return work.reals + 2 * work.n; }
    DEVICE f64* rights() const { return work.reals + 4 * work.n; }
    DEVICE Matrix v() const { return by_columns(work.a.from(0, work.n + work.sides).first, work.n | 1); }

    // Makes d, e and v. The left reflectors stay in the matrix's columns, and are applied to the right-hand sides.
    DEVICE void reduce() const {
        const Index m = work.m, n = work.n;
        const Matrix a = work.a;
        for (Index k = 0; k < n; k++) {
            const Matrix column = a.from(k, k), row = a.from(k, k + 1).transposed();
            make_reflector(team, column, m - k, d() + k, lefts() + k);
            reflect(team, column, lefts()[k], a.from(k, k + 1), m - k, n - k - 1 + work.sides);
            if (k + 1 == n) break;
            make_reflector(team, row, n - k - 1, e() + k, rights() + k + 1);
            reflect(team, row, rights()[k + 1], a.from(k + 1, k + 1).transposed(), n - k - 1, m - k - 1);
        }

        // The rows' reflectors move to v, where each starts on the diagonal. The first is the identity.
        team.each(n, n, [&](Index i, Index j) { return j > 0 && i >= j ? a(j - 1, i) : 0; },
                  [&](Index i, Index j, f64 value) { v()(i, j) = value; });
        if (team.leads()) rights()[0] = 0;
        __syncthreads();
        multiply_reflectors(team, v(), rights(), n, n);
    }

    // Leaves the singular values in d, with signs and in no order. The left rotations turn the columns of `left`.
    DEVICE void diagonalize(Matrix left, Index rows) const {
        const Rotations from_left = {by_columns(lefts(), work.n)}, from_right = {by_columns(rights(), work.n)};
        iterate(team, work, d(), e(),
                [&](Index low, Index high) { sweep_bidiagonal(d(), e(), low, high, from_left, from_right); },
                [&](Index low, Index high) {
                    from_left.apply(team, left, rows, low, high);
                    from_right.apply(team, v(), work.n, low, high);
                });
    }
};

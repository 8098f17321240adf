// The steps around cuSOLVER's SVD by the polar decomposition, for a grid: checks of its results, and damping.
//
// That method perturbs a nearly singular matrix, and fails on some singular ones. Stacking t I under a leaves its
// right singular vectors as they are, and lifts each singular value to at least t. If u s v' is the SVD of that stack,
// the top of u s is a v. Its columns are orthogonal but for rounding errors, so the QR factorization of u's top gives the
// left vectors, and the diagonal of r s gives the singular values. The rest of r s is the error, which is measured.
#pragma once
#include "factor/orthogonality.cuh"

// Relative to the Frobenius norm. cuSOLVER perturbs some stacks at a tenth of this.
constexpr f64 DAMPING = 0x1p-43;

// The reals are the singular values, a number for each column, the QR's scalars, and the norm.
struct PolarSvd {
    const Team& grid;
    const Work& work;
    Matrix u, v;
    int* failed;

    DEVICE f64* by_column() const { return work.reals + work.n; }
    DEVICE f64* norm() const { return work.reals + 3 * work.n; }

    DEVICE f64 root_of_sum() const { return sqrt(grid.sum(work.n, [&](Index j) { return by_column()[j]; })); }

    // Works out s v' p for the probe p.
    DEVICE void project_probe() const {
        each_by_warp(grid, work.n, [&](Index k) {
            by_column()[k] = work.reals[k] * grid.sum(work.n, [&](Index j) { return v(j, k) * probe(j); });
        });
    }

    // Compares a p with u s v' p.
    DEVICE void check_rows() const {
        const f64 frobenius = sqrt(sum_of_squares(grid, by_columns(work.reals, work.n), work.n));
        each_by_warp(grid, work.m, [&](Index i) {
            const f64 residual = grid.sum(work.n, [&](Index j) {
                return ldexp(work.factor.a(work.number, i, j), -work.column_exponent(j)) * probe(j) - u(i, j) * by_column()[j];
            });
            if (!(fabs(residual) <= 0x1p-46 * frobenius) && *work.status() == OK) *failed = 1;
        });
    }

    DEVICE void sum_squares() const {
        each_by_warp(grid, work.n, [&](Index j) { by_column()[j] = sum_of_squares(grid, work.a.from(0, j), work.m); });
    }

    DEVICE void stack() const {
        const f64 frobenius = root_of_sum();
        if (grid.leads()) *norm() = frobenius;
        grid.each(work.n, work.n, [&](Index i, Index j) { return i == j ? DAMPING * frobenius : 0; },
                  [&](Index i, Index j, f64 value) { work.a(work.m + i, j) = value; });
    }

    // By now u's upper triangle is r.
    DEVICE void take_diagonal() const {
        each_by_warp(grid, work.n, [&](Index j) {
            const f64 above = sum_of_squares(grid, u.from(0, j), j);
            if (grid.rank % 32 != 0) return;
            by_column()[j] = above * work.reals[j] * work.reals[j];
            work.reals[j] *= u(j, j);
        });
    }

    // The bound is about three times the error of the QR iteration.
    DEVICE void check_damping() const {
        if (!(root_of_sum() <= 0x1p-50 * sqrt(f64(work.n)) * *norm())) *failed = 1;
    }
};

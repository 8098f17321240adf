// Finds and prevents a loss of orthogonality in cuSOLVER's vectors, for a grid.
//
// cuSOLVER 12's eigenvectors of a 16 x 16 matrix of ones are orthonormal to only two digits, and it reports no error. On
// such a matrix each Householder step leaves a remainder of the same pattern and 16 digits smaller, which soon nears
// underflow. Noise in the last bits breaks the pattern.
#pragma once
#include "factor/scaling.cuh"

// Gives each warp of a grid its share of 0 to count - 1, so that it can fold.
template <class Body> DEVICE void each_by_warp(const Team& grid, Index count, Body body) {
    for (Index k = grid.rank / 32; k < count; k += grid.size / 32) body(k);
}

DEVICE f64 sum_of_squares(const Team& team, Matrix column, Index length) {
    return team.sum(length, [&](Index i) { return column(i) * column(i); });
}

// A faulty reflection, or a polar factor that has not converged, shows in the lengths of the vectors.
DEVICE void check_lengths(const Team& grid, Matrix vectors, Index rows, Index columns, int* failed) {
    const f64 tolerance = 0x1p-46 + 0x1p-53 * f64(rows);
    each_by_warp(grid, columns, [&](Index k) {
        if (!(fabs(sum_of_squares(grid, vectors.from(0, k), rows) - 1) <= tolerance)) *failed = 1;
    });
}

// Changes each element of a scaled matrix in its last two bits, and each zero by far less than the largest one's last.
DEVICE void dither(const Team& grid, const Work& work) {
    const f64 floor = work.column_levels()[0] == 0 ? 0 : 0x1p-70;
    const auto dithered = [&](Index i, Index j) {
        return fma(fma(0x1p-51, fabs(work.a(i, j)), floor), probe(i * work.n + j), work.a(i, j));
    };
    grid.each(work.m, work.n, dithered, [&](Index i, Index j, f64 value) { work.a(i, j) = value; });
}

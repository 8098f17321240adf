// The implicit QR iteration on a tridiagonal or bidiagonal matrix, with the diagonal d and the off-diagonal e.
// One thread works out the rotations of a sweep, and then each thread applies them to its own rows of the vectors.
#pragma once
#include "factor/scaling.cuh"

// The matrix was scaled to about 1, so an element below this is far below its rounding errors.
constexpr f64 NEGLIGIBLE = 0x1p-104;
constexpr int MAX_SWEEPS_PER_VALUE = 30;

struct Rotation {
    f64 c, s;
};

// The rotation that takes (f, g) to (r, 0).
DEVICE Rotation rotation_of(f64 f, f64 g, f64& r) {
    const f64 square = fma(f, f, g * g);
    const bool needed = square > 0x1p-900;
    const f64 inverse = rsqrt(square);
    r = needed ? square * inverse : f;
    return needed ? Rotation{f * inverse, g * inverse} : Rotation{1, 0};
}

// Rotations of columns k and k + 1, as cosines and sines in two columns.
struct Rotations {
    Matrix table;

    DEVICE void set(Index k, Rotation rotation) const {
        table(k, 0) = rotation.c;
        table(k, 1) = rotation.s;
    }

    DEVICE void apply(const Team& team, Matrix vectors, Index rows, Index low, Index high) const {
        for (Index i = team.rank; i < rows && low < high; i += team.size) {
            f64 carried = vectors(i, low);
            in_groups(low, high, 1, [&](Index k) { return vectors(i, k + 1); }, [&](Index k, f64 next) {
                const f64 c = table(k, 0), s = table(k, 1);
                vectors(i, k) = fma(c, carried, s * next);
                carried = fma(c, next, -s * carried);
            });
            vectors(i, high) = carried;
        }
    }
};

// Sweeps the last unreduced block, rows low to high, until none is left. The leader calls sweep(low, high), and then
// the whole team calls rotate(low, high). It borrows the first two of the row levels, which only SOLVE needs.
template <class Sweep, class Rotate>
DEVICE void iterate(const Team& team, const Work& work, const f64* d, f64* e, Sweep sweep, Rotate rotate) {
    if (work.n == 1) return;
    int* const block = work.row_levels();
    const auto splits = [&](Index k) { return fabs(e[k]) <= fma(0x1p-53, fabs(d[k]) + fabs(d[k + 1]), NEGLIGIBLE); };
    Index high = work.n - 1;
    for (int sweeps = 0;; sweeps++) {
        if (team.leads()) {
            while (high > 0 && splits(high - 1)) high--;
            if (high > 0 && sweeps == MAX_SWEEPS_PER_VALUE * work.n) {
                work.report(FAILED);
                high = 0;
            }
            Index low = high;
            while (low > 0 && !splits(low - 1)) low--;
            if (low > 0) e[low - 1] = 0;
            if (low < high) sweep(low, high);
            block[0] = low;
            block[1] = high;
        }
        __syncthreads();
        const Index first = block[0], last = block[1];
        rotate(first, last);
        if (!__syncthreads_or(first < last)) return;
    }
}

// A sweep of a symmetric tridiagonal block with Wilkinson's shift.
DEVICE void sweep_tridiagonal(f64* d, f64* e, Index low, Index high, Rotations rotations) {
    const f64 half_gap = (d[high - 1] - d[high]) / 2;
    const f64 coupling = e[high - 1] * e[high - 1];
    const f64 shift = d[high] - coupling / (half_gap + copysign(sqrt(fma(half_gap, half_gap, coupling)), half_gap));
    f64 diagonal = d[low], off_diagonal = e[low];
    f64 f = diagonal - shift, bulge = off_diagonal;
    for (Index k = low; k < high; k++) {
        const f64 next_diagonal = d[k + 1], next_off_diagonal = k + 1 < high ? e[k + 1] : 0;
        f64 r;
        const Rotation turn = rotation_of(f, bulge, r);
        const f64 t = fma(next_diagonal - diagonal, turn.s, 2 * turn.c * off_diagonal);
        rotations.set(k, turn);
        if (k > low) e[k - 1] = r;
        d[k] = fma(turn.s, t, diagonal);
        diagonal = fma(-turn.s, t, next_diagonal);
        f = fma(turn.c, t, -off_diagonal);
        bulge = turn.s * next_off_diagonal;
        off_diagonal = turn.c * next_off_diagonal;
    }
    e[high - 1] = f;
    d[high] = diagonal;
}

// Demmel and Kahan's sweep of an upper bidiagonal block with no shift. It moves a zero of the diagonal to the end.
DEVICE void sweep_bidiagonal_unshifted(f64* d, f64* e, Index low, Index high, Rotations lefts, Rotations rights) {
    Rotation left = {1, 0}, right = {1, 0};
    for (Index k = low; k < high; k++) {
        f64 r;
        right = rotation_of(d[k] * right.c, e[k], r);
        if (k > low) e[k - 1] = left.s * r;
        left = rotation_of(left.c * r, d[k + 1] * right.s, d[k]);
        rights.set(k, right);
        lefts.set(k, left);
    }
    const f64 last = d[high] * right.c;
    d[high] = last * left.c;
    e[high - 1] = last * left.s;
}

// Golub and Kahan's sweep, shifted by the smaller singular value of the block's last 2 x 2 corner.
DEVICE void sweep_bidiagonal(f64* d, f64* e, Index low, Index high, Rotations lefts, Rotations rights) {
    bool has_zero = false;
    for (Index k = low; k <= high; k++) {
        if (fabs(d[k]) <= NEGLIGIBLE) {
            d[k] = 0;
            has_zero = true;
        }
    }
    if (has_zero) return sweep_bidiagonal_unshifted(d, e, low, high, lefts, rights);

    const f64 p = fabs(d[high - 1]), q = fabs(d[high]), coupling = e[high - 1] * e[high - 1];
    const f64 shift = 2 * p * q / (sqrt(fma(p + q, p + q, coupling)) + sqrt(fma(p - q, p - q, coupling)));
    f64 diagonal = d[low], off_diagonal = e[low];
    f64 f = (fabs(diagonal) - shift) * (copysign(1.0, diagonal) + shift / diagonal), bulge = off_diagonal;
    for (Index k = low; k < high; k++) {
        const f64 next_diagonal = d[k + 1], next_off_diagonal = k + 1 < high ? e[k + 1] : 0;
        f64 r;
        const Rotation right = rotation_of(f, bulge, r);
        if (k > low) e[k - 1] = r;
        const f64 upper = fma(right.c, off_diagonal, -right.s * diagonal), lower = right.c * next_diagonal;
        const Rotation left = rotation_of(fma(right.c, diagonal, right.s * off_diagonal), right.s * next_diagonal, d[k]);
        f = fma(left.c, upper, left.s * lower);
        diagonal = fma(left.c, lower, -left.s * upper);
        bulge = left.s * next_off_diagonal;
        off_diagonal = left.c * next_off_diagonal;
        rights.set(k, right);
        lefts.set(k, left);
    }
    e[high - 1] = f;
    d[high] = diagonal;
}

// Cholesky factorization and solving for a team within a warp. Each thread holds one row in registers, and the rows
// meet by shuffles. They need n <= LANES, and end with a barrier.
#pragma once
#include "factor/triangular.cuh"

DEVICE f64 from_row(f64 value, int row) { return __shfl_sync(WHOLE_WARP, value, row, LANES); }

// Divides by one number many times. The correction rounds a quotient as a division would.
struct Divisor {
    f64 value, reciprocal;

    DEVICE explicit Divisor(f64 value) : value(value), reciprocal(1 / value) {}

    DEVICE f64 into(f64 x) const {
        const f64 quotient = x * reciprocal;
        return fma(fma(-quotient, value, x), reciprocal, quotient);
    }
};

// As factor_cholesky.
template <int WIDTH> DEVICE void cholesky_in_registers(const Team& team, Matrix a, int n) {
    const int i = team.rank;
    f64 row[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++) row[j] = i < n && j <= i ? a(i, j) : 0;
#pragma unroll
    for (int k = 0; k < WIDTH; k++) {
        if (k >= n) break;
        const f64 root = sqrt(from_row(row[k], k));
        const f64 element = Divisor(root).into(row[k]);
        if (i < n && k <= i) a(i, k) = i == k ? root : element;
#pragma unroll
        for (int j = k + 1; j < WIDTH; j++) row[j] = fma(-element, from_row(element, j), row[j]);
    }
    __syncthreads();
}

// Overwrites the first n columns with L and U, and each later column with its solution. Rows stay with their threads
// during the elimination, and move to their pivoted places after it.
template <int WIDTH> DEVICE void solve_in_registers(const Team& team, Matrix a, int n, int columns) {
    const int i = team.rank;
    f64 row[WIDTH];
#pragma unroll
    for (int j = 0; j < WIDTH; j++) row[j] = i < n && j < n ? a(i, j) : 0;
    bool waiting = i < n;
    int place = i;   // where this thread's row goes
    int origin = i;  // the row that comes to place i
#pragma unroll
    for (int k = 0; k < WIDTH; k++) {
        if (k >= n) break;
        const int pivot = pivot_of(team, WIDTH, [&](Index) { return waiting ? pivot_key(row[k], i) : 0; });
        if (i == k) origin = pivot;
        if (i == pivot) {
            place = k;
            waiting = false;
        }
        const f64 multiplier = Divisor(from_row(row[k], pivot)).into(row[k]);
        if (waiting) row[k] = multiplier;
#pragma unroll
        for (int j = k + 1; j < WIDTH; j++) {
            const f64 above = from_row(row[j], pivot);
            if (waiting) row[j] = fma(-multiplier, above, row[j]);
        }
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        if (i < n && j < n) a(place, j) = row[j];
    }
    __syncthreads();

    const Divisor diagonal(i < n ? a(i, i) : 1);
    for (int j = n; j < columns; j++) {
        f64 x = i < n ? a(origin, j) : 0;
        __syncthreads();
        for (int k = 0; k + 1 < n; k++) {
            const f64 known = from_row(x, k);
            if (k < i && i < n) x = fma(-a(i, k), known, x);
        }
        for (int k = n - 1; k > 0; k--) {
            const f64 known = from_row(diagonal.into(x), k);
            if (i < k) x = fma(-a(i, k), known, x);
        }
        if (i < n) a(i, j) = diagonal.into(x);
    }
    __syncthreads();
}

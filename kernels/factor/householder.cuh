// Householder reflections, I - tau v v' with v(0) = 1. Each function ends with a barrier.
#pragma once
#include "factor/team.cuh"

// Overwrites x with the v that reflects it onto (*head, 0, 0, ...). The matrix was scaled to about 1, so no square
// overflows, and a tail whose squares are near underflow counts as zeros.
DEVICE void make_reflector(const Team& team, Matrix x, Index length, f64* head, f64* tau) {
    const f64 tail = team.sum(length - 1, [&](Index i) { return x(i + 1) * x(i + 1); });
    const f64 alpha = x(0);
    __syncthreads();
    const bool needed = tail > 0x1p-900;
    const f64 beta = needed ? -copysign(sqrt(fma(alpha, alpha, tail)), alpha) : alpha;
    const f64 scale = needed ? 1 / (alpha - beta) : 0;
    for (Index i = team.rank; i < length; i += team.size) x(i) = i == 0 ? 1 : x(i) * scale;
    if (team.leads()) {
        *head = beta;
        *tau = needed ? (beta - alpha) / beta : 0;
    }
    __syncthreads();
}

// Reflects each column of a. Neighbouring threads share a column when there are enough of them, and in global memory
// at least four do, which fills a sector.
DEVICE void reflect(const Team& team, Matrix v, f64 tau, Matrix a, Index length, Index columns) {
    const int log_group = min(max(ceil_log2(team.size) - ceil_log2(columns), IN_SHARED ? 0 : 2), 5);
    const int group = 1 << log_group;
    const int member = team.rank & (group - 1);
    for (Index first = 0; first < columns; first += team.size >> log_group) {
        const Index j = first + (team.rank >> log_group);
        const Index rows = j < columns ? length : 0;
        f64 dot = 0;
#pragma unroll 4
        for (Index i = member; i < rows; i += group) dot = fma(v(i), a(i, j), dot);
        for (int gap = group / 2; gap > 0; gap /= 2) dot += __shfl_xor_sync(WHOLE_WARP, dot, gap);
        dot *= tau;
        in_groups(member, rows, group, [&](Index i) { return fma(-dot, v(i), a(i, j)); },
                 [&](Index i, f64 value) { a(i, j) = value; });
    }
    __syncthreads();
}

// Overwrites q, whose column k holds a reflector from row k down, with the first n columns of their product.
DEVICE void multiply_reflectors(const Team& team, Matrix q, const f64* taus, Index m, Index n) {
    for (Index k = n - 1; k >= 0; k--) {
        const f64 tau = taus[k];
        reflect(team, q.from(k, k), tau, q.from(k, k + 1), m - k, n - k - 1);
        for (Index i = team.rank; i < m; i += team.size) q(i, k) = i < k ? 0 : fma(-tau, q(i, k), i == k ? 1.0 : 0.0);
        __syncthreads();
    }
}

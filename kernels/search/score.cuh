// The one definition of a score. Every score that a search returns comes from here, summed in an order that depends on
// the dimension alone, so its bits do not depend on the kernel, on k, or on the other queries of the pass.
// A distance is summed from the differences, so it does not cancel. Sums that cannot be trusted go to wide_score.
#pragma once
#include "search/wide_score.cuh"

// The sums for QUERIES neighbouring queries and a team's rows. Whole warps must make one, and every lane gets them all.
template <int QUERIES> class Sums {
public:
    DEVICE Sums(const Pass& pass, int first_query, const u32 (&rows)[TEAM_ROWS]) {
        constexpr int PACKS_IN_FLIGHT = QUERIES == 1 && ALIGNMENT == 16 ? 4 : 1;
        const Real* queries = query_element(pass, first_query, team_lane() * PACK);
#pragma unroll 1
        for (i64 first = team_lane() * PACK; first < pass.dimension; first += PACKS_IN_FLIGHT * TEAM_ELEMENTS) {
            Pack<Element, PACK> packs[PACKS_IN_FLIGHT][TEAM_ROWS];
#pragma unroll
            for (int p = 0; p < PACKS_IN_FLIGHT; p++) {
#pragma unroll
                for (int r = 0; r < TEAM_ROWS; r++) {
                    packs[p][r] = pass.load<PACK>(pass.row(rows[r]), first + p * TEAM_ELEMENTS);
                }
            }
#pragma unroll
            for (int p = 0; p < PACKS_IN_FLIGHT; p++, queries += GROUP_QUERIES * TEAM_ELEMENTS) {
#pragma unroll
                for (int at = 0; at < PACK; at += PART) add_part(packs[p], at, queries + at * TEAM_LANES);
            }
        }
#pragma unroll
        for (int r = 0; r < TEAM_ROWS; r++) {
            if (METRIC == COSINE) squares[r] = team_sum(squares[r]);
#pragma unroll
            for (int q = 0; q < QUERIES; q++) sums[q][r] = team_sum(sums[q][r]);
        }
    }

    // `r` must be known when compiling; `query` need not be.
    DEVICE Real sum(int query, int r) const {
        Real sum = sums[0][r];
#pragma unroll
        for (int q = 1; q < QUERIES; q++) sum = q == query ? sums[q][r] : sum;
        return sum;
    }

    Real squares[TEAM_ROWS] = {};

private:
    DEVICE void add_part(const Pack<Element, PACK> (&packs)[TEAM_ROWS], int at, const Real* queries) {
#pragma unroll
        for (int q = 0; q < QUERIES; q++) {
            const auto query = Pack<Real, PART>::load(queries + q * TEAM_ELEMENTS);
#pragma unroll
            for (int i = 0; i < PART; i++) {
#pragma unroll
                for (int r = 0; r < TEAM_ROWS; r++) {
                    const Real x = widen(packs[r].at[at + i]), y = query.at[i];
                    sums[q][r] = METRIC == L2 ? fma(x - y, x - y, sums[q][r]) : fma(x, y, sums[q][r]);
                    if (METRIC == COSINE && q == 0) squares[r] = fma(x, x, squares[r]);
                }
            }
        }
    }

    Real sums[QUERIES][TEAM_ROWS] = {};
};

// Whether a sum of squares is far enough from both ends of its type to have lost nothing there.
DEVICE bool in_range(f32 squares) { return squares >= 0x1p-80f && squares <= 0x1p120f; }

DEVICE bool in_range(f64 squares) { return squares >= 0x1p-900 && squares <= 0x1p900; }

// Whether the score must come from wide_score. For a row that can reach the floor, that depends on the pair alone.
DEVICE bool needs_wide_score(const Query& query, Real sum, Real squares, Real score, const Key& floor, i64 dimension) {
    if (query.norm != query.norm) return false;
    if (METRIC == DOT) return !(fabs(sum) < infinity()) || query.out_of_range;
    if (!is_float<Element>) return false;  // float64 has room for every sum whose score fits float32
    if (METRIC == COSINE) return !is_same<Element, f16> && !in_range(squares);
    if (!in_range(sum)) return true;
    const Real least = score * (1 - (dimension + 32) * 0x1p-22f) - query.rounding;
    return query.rounding > score * 0x1p-22f && least <= floor.score();
}

// Scores a team's rows. Each lane gets the scores for the query `first_query` + its lane modulo QUERIES, and they are
// final for the rows in its bit set `wanted` that reach `floor`. Whole warps must call this.
template <int QUERIES>
DEVICE void score_rows(const Pass& pass, int first_query, const u32 (&rows)[TEAM_ROWS], u32 wanted, const Key& floor,
                       Score (&scores)[TEAM_ROWS]) {
    const Sums<QUERIES> sums(pass, first_query, rows);
    const Query& query = pass.queries[first_query + team_lane() % QUERIES];
    u32 doubtful = 0;
#pragma unroll
    for (int r = 0; r < TEAM_ROWS; r++) {
        const Real sum = sums.sum(team_lane() % QUERIES, r);
        const Real score = METRIC == DOT ? sum : METRIC == L2 ? sqrt(sum) : cosine_of(sum, query.norm, sums.squares[r]);
        scores[r] = score;
        doubtful |= needs_wide_score(query, sum, sums.squares[r], score, floor, pass.dimension) << r;
    }
    doubtful &= wanted;

    // In each iteration, a team works out one doubtful score again, for one of its lanes.
    while (const u32 warp_lanes = __ballot_sync(~0u, doubtful != 0)) {
        const int lane = max(__ffs(warp_lanes >> (threadIdx.x % 32 - team_lane()) & 0xFF) - 1, 0);
        const int redone = __shfl_sync(~0u, __ffs(doubtful) - 1, lane, TEAM_LANES);
        u32 row = rows[0];
#pragma unroll
        for (int r = 1; r < TEAM_ROWS; r++) row = r == redone ? rows[r] : row;
        const Score score = wide_score(pass, first_query + lane % QUERIES, row);
        if (team_lane() == lane) {
#pragma unroll
            for (int r = 0; r < TEAM_ROWS; r++) scores[r] = r == redone ? score : scores[r];
            doubtful &= doubtful - 1;
        }
    }
}

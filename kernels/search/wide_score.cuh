// The score of a row whose ordinary sums overflowed, underflowed, or felt the rounding of the query. It is summed in
// float64 from the query as sent, and where even that could leave its range, from values scaled by powers of two.
#pragma once
#include "search/team.cuh"

// The exponent of a magnitude, such that 2 to the minus that is a normal number. Zero and infinity are left unscaled.
DEVICE int scaling_exponent(f64 peak) { return peak > 0 && peak < infinity() ? max(-1022, min(ilogb(peak), 1022)) : 0; }

template <class T> DEVICE T cosine_of(T product, T query_norm, T row_squares) {
    if (product != product) return product;
    if (query_norm == 0 || row_squares == 0) return 0;
    const T cosine = product / query_norm / sqrt(row_squares);
    return cosine > 1 ? 1 : cosine < -1 ? -1 : cosine;
}

// Whole warps must call this, each team with a query and a row of its own. Inlined, it makes its callers spill.
__device__ __noinline__ Score wide_score(const Pass& pass, int query, u32 row) {
    const Element* xs = pass.row(row);
    const f64* ys = pass.sent_vector(query);
    const auto element = [&](i64 i) { return METRIC == L2 ? cast<f64>(xs[i]) - ys[i] : cast<f64>(xs[i]); };

    int row_exponent = 0, query_exponent = 0;
    if (is_same<Element, f64> || METRIC == DOT) {
        f64 row_peak = 0, query_peak = 0;
#pragma unroll 2
        for (i64 i = team_lane(); i < pass.dimension; i += TEAM_LANES) {
            row_peak = fmax(row_peak, fabs(element(i)));
            if (METRIC == DOT) query_peak = fmax(query_peak, fabs(ys[i]));
        }
        row_peak = team_max(row_peak);
        query_peak = team_max(query_peak);
        // A small value that was scaled to 0 would turn an infinity into NaN.
        if (fmax(row_peak, query_peak) < infinity()) {
            row_exponent = scaling_exponent(row_peak);
            query_exponent = scaling_exponent(query_peak);
        }
    }

    const f64 row_scale = ldexp(1.0, -row_exponent), query_scale = ldexp(1.0, -query_exponent);
    f64 product = 0, squares = 0;
#pragma unroll 4
    for (i64 i = team_lane(); i < pass.dimension; i += TEAM_LANES) {
        const f64 x = element(i) * row_scale;
        if (METRIC != L2) product = fma(x, ys[i] * query_scale, product);
        if (METRIC != DOT) squares = fma(x, x, squares);
    }
    if (METRIC == DOT) return ldexp(team_sum(product), row_exponent + query_exponent);
    if (METRIC == L2) return ldexp(sqrt(team_sum(squares)), row_exponent);
    product = team_sum(product);
    return cosine_of<f64>(product, pass.queries[query].norm, team_sum(squares));
}

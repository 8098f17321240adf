// A *key* is a row with its score. Keys sort in the order of the answer: a better score first, then a lower row.
// Variant: CORPUS is the corpus's element type; METRIC is DOT, COSINE or L2.
#pragma once
#include "common/types.cuh"
#include "variant.cuh"

enum Metric { DOT, COSINE, L2 };

using Element = CORPUS;
using Real = Choose<is_float<Element>, Wide<Element>, f64>;  // what a score is summed in
using Score = Choose<is_same<Element, f64>, f64, f32>;

DEVICE f32 infinity() { return __int_as_float(0x7F800000); }

struct alignas(2 * sizeof(Score)) Key {
    using Rank = Choose<sizeof(Score) == 8, u64, u32>;
    static constexpr Rank SIGN = Rank(1) << (8 * sizeof(Rank) - 1);

    Rank rank;  // rises as the score gets better; no score has 0, so Key{} is behind every row
    u32 row;

    // A NaN gives no key.
    static DEVICE Key of(Score score, u32 row) {
        const Rank bits = from_bits<Rank>((METRIC == L2 ? -score : score) + Score(0));  // -0 ties with 0
        return score == score ? Key{bits & SIGN ? ~bits : bits | SIGN, row} : Key{};
    }

    DEVICE bool exists() const { return rank != 0; }

    DEVICE bool beats(const Key& other) const { return rank > other.rank || (rank == other.rank && row < other.row); }

    DEVICE Score score() const {
        const Score merit = exists() ? from_bits<Score>(rank & SIGN ? rank ^ SIGN : ~rank) : Score(-infinity());
        return METRIC == L2 ? Score(0) - merit : merit;
    }
};

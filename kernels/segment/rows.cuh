// What the kernels of a segment sum share: a *pyramid* of sums over the rows in the order of their ids. Level 0 is the
// rows themselves, and a row of each further level is the sum of FAN rows of the one below. A thread owns WIDTH columns.
#pragma once
#include "common/pack.cuh"
#include "variant.cuh"

using Total = Choose<is_float<T>, f64, u64>;

struct Rows {
    const T* x;
    const ID* ids;
    const i64* order;
    u64 count, width;
};

struct Sums {
    Total at[WIDTH] = {};

    // Adds the rows from `first` up to `last` of a level, which is null for level 0.
    DEVICE void add(const Rows& rows, const Total* level, u64 column, u64 first, u64 last) {
        if (level) {
#pragma unroll 4
            for (u64 row = first; row < last; row++) {
#pragma unroll
                for (int i = 0; i < WIDTH; i++) at[i] += level[row * rows.width + column + i];
            }
        } else {
#pragma unroll 4
            for (u64 row = first; row < last; row++) {
                const auto pack = Pack<T, WIDTH>::load(rows.x + rows.order[row] * rows.width + column);
#pragma unroll
                for (int i = 0; i < WIDTH; i++) at[i] += cast<Total>(pack.at[i]);
            }
        }
    }
};

// A team is the threads that work on one matrix: part of a warp, a block, or a whole grid.
//
// Several teams may share a warp. So that they stay in step, every barrier and shuffle is reached by the whole block,
// and a loop whose length depends on the data goes on until no team of the block needs it.
#pragma once
#include "common/types.cuh"
#include "variant.cuh"

using Index = INDEX;

constexpr u32 WHOLE_WARP = 0xFFFFFFFF;

DEVICE f64 infinity() { return from_bits<f64>(0x7FFULL << 52); }

// A strided view of float64 values. A vector is its first column.
struct Matrix {
    f64* first;
    Index down;
    Index across;

    DEVICE f64& operator()(Index i, Index j = 0) const { return first[i * down + j * across]; }
    DEVICE Matrix from(Index i, Index j) const { return {first + (i * down + j * across), down, across}; }
    DEVICE Matrix transposed() const { return {first, across, down}; }
    DEVICE Matrix upside_down(Index rows) const { return {first + (rows - 1) * down, -down, across}; }
    // Both axes reversed, which makes an upper triangle a lower one.
    DEVICE Matrix reversed(Index n) const { return {first + (n - 1) * (down + across), -down, -across}; }
};

DEVICE Matrix by_columns(f64* first, Index leading) { return {first, 1, leading}; }

DEVICE int ceil_log2(Index count) { return count > (1 << 30) ? 31 : count > 1 ? 32 - __clz(int(count) - 1) : 0; }

// A loop that loads several values before it stores any. The compiler would not do so, since the stores might alias.
template <int GROUP = 4, class Load, class Store>
DEVICE void in_groups(Index first, Index end, Index step, Load load, Store store) {
    Index i = first;
#pragma unroll 1
    for (; i + (GROUP - 1) * step < end; i += GROUP * step) {
        f64 values[GROUP];
#pragma unroll
        for (int u = 0; u < GROUP; u++) values[u] = load(i + u * step);
#pragma unroll
        for (int u = 0; u < GROUP; u++) store(i + u * step, values[u]);
    }
#pragma unroll 1
    for (; i < end; i += step) store(i, load(i));
}

// A thread's share of a rectangle: rows i, i + i_step, ... of columns j, j + j_step, ...
struct Share {
    int i, i_step, j, j_step;
};

struct Team {
    int rank;
    // A power of two.
    int size;

    DEVICE bool leads() const { return rank == 0; }

    // Neighbouring threads take neighbouring rows: a warp's worth, or more if there are few columns.
    DEVICE Share share(Index rows, Index columns) const {
        const int log_size = ceil_log2(size);
        const int log_rows = min(min(ceil_log2(rows), log_size), max(5, log_size - ceil_log2(columns)));
        return {rank & ((1 << log_rows) - 1), 1 << log_rows, rank >> log_rows, size >> log_rows};
    }

    // Calls store(i, j, load(i, j)) for each element of a rectangle.
    template <class Load, class Store> DEVICE void each(Index rows, Index columns, Load load, Store store) const {
        const Share mine = share(rows, columns);
        for (Index i = mine.i; i < rows; i += mine.i_step) {
            in_groups(mine.j, columns, mine.j_step, [&](Index j) { return load(i, j); },
                     [&](Index j, f64 value) { store(i, j, value); });
        }
    }

    // The same with neighbouring threads along a row, which suits operands and results in C order.
    template <class Load, class Store> DEVICE void each_by_rows(Index rows, Index columns, Load load, Store store) const {
        each(columns, rows, [&](Index j, Index i) { return load(i, j); },
             [&](Index j, Index i, f64 value) { store(i, j, value); });
    }

    // The folds give every thread the same result. Each warp works it out for itself, so they need no barrier.
    // They are not for a grid.
    template <class Value, class Term, class Combine> DEVICE Value fold(Index count, Term term, Combine combine) const {
        const int lanes = min(size, 32);
        Value total = 0;
        for (Index i = rank % lanes; i < count; i += lanes) total = combine(total, term(i));
        for (int gap = lanes / 2; gap > 0; gap /= 2) total = combine(total, __shfl_xor_sync(WHOLE_WARP, total, gap));
        return total;
    }

    template <class Term> DEVICE f64 sum(Index count, Term term) const {
        return fold<f64>(count, term, [](f64 a, f64 b) { return a + b; });
    }

    // The largest magnitude, with NaN counted as infinity.
    template <class Term> DEVICE f64 peak(Index count, Term term) const {
        const auto magnitude = [&](Index i) { return fmin(fabs(term(i)), infinity()); };
        return fold<f64>(count, magnitude, [](f64 a, f64 b) { return fmax(a, b); });
    }
};

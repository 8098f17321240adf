// The values that fused_rows works on. A thread's share of a row is PACKS packs of WIDTH elements. In a RAGGED row it also
// has an edge: one of the elements that lie outside whole packs. Every kind of value gives those by pack_of and edge_of.
#pragma once
#include "common/pack.cuh"

// A plain variable is the same all along the row. Each of the row's threads works it out for itself.
template <class T> DEVICE T edge_of(T value) { return value; }

template <class T> DEVICE Pack<T, WIDTH> pack_of(T value, int) {
    Pack<T, WIDTH> pack;
#pragma unroll
    for (T& element : pack.at) element = value;
    return pack;
}

// Elements in registers.
template <class T> struct Elements {
    Pack<T, WIDTH> packs[PACKS];
    T edge;
};

template <class T> DEVICE T edge_of(const Elements<T>& values) { return values.edge; }
template <class T> DEVICE Pack<T, WIDTH> pack_of(const Elements<T>& values, int p) { return values.packs[p]; }

// Applies a step to each element of its arguments.
template <class T, class Step, class... Values> DEVICE Elements<T> each(Step step, const Values&... values) {
    Elements<T> results = {};
#pragma unroll
    for (int p = 0; p < PACKS; p++) {
        [&](const auto&... packs) {
#pragma unroll
            for (int i = 0; i < WIDTH; i++) results.packs[p].at[i] = step(packs.at[i]...);
        }(pack_of(values, p)...);
    }
    if constexpr (RAGGED) results.edge = step(edge_of(values)...);
    return results;
}

// Divides halves by one value, with the bits of op::divide but in two instructions each. The divisor's inverse is split
// into two parts of one sign, which together hold 43 bits. A quotient of halves lies further than that from any place
// where its rounding changes, or is exact.
template <class T, class Values> DEVICE Elements<T> divide_halves(const Values& values, T divisor) {
    const f32 by = widen(divisor);
    if (fabsf(by) > 0x1p-100f && fabsf(by) < 0x1p100f) {
        const f32 inverse = 1 / by, high = inverse * (1 - 0x1p-20f), low = fmaf(-by, high, 1) * inverse;
        return each<T>([&](T x) { return narrow<T>(fmaf(widen(x), high, widen(x) * low)); }, values);
    }
    return each<T>([&](T x) { return narrow<T>(widen(x) / by); }, values);
}

// How threads combine the states of a fold. Only the first thread of a group is sure to hold the group's state
// afterwards, since some folds round differently when their arguments change places.
#pragma once
#include "common/words.cuh"

// What the first lane of each aligned group of `span` holds.
template <class T> DEVICE T from_first_lane(T value, int span) {
    return map_words(value, [&](u32 word) { return __shfl_sync(~0U, word, 0, span); });
}

// Combines the states of the lanes that lie `spacing` apart within each aligned group of `span`. Both are powers of
// two, and `span` is at most 32. Every lane of the warp must call it.
template <class Fold> DEVICE typename Fold::State join_in_warp(typename Fold::State state, int spacing, int span) {
    for (int distance = span / 2; distance >= spacing; distance /= 2) {
        const auto other = map_words(state, [&](u32 word) { return __shfl_xor_sync(~0U, word, distance); });
        state = Fold::combine(state, other);
    }
    return state;
}

// The same for a `span` of up to BLOCK. Every thread of the block must call it.
template <class Fold, int BLOCK>
DEVICE typename Fold::State join(typename Fold::State state, int spacing, int span) {
    __shared__ typename Fold::State shared[BLOCK];
    for (; span > max(spacing, 32); span /= 2) {
        shared[threadIdx.x] = state;
        __syncthreads();
        state = Fold::combine(state, shared[threadIdx.x ^ span / 2]);
        __syncthreads();
    }
    return join_in_warp<Fold>(state, spacing, span);
}

// Turns an index in C order into an offset in each of several strided tensors of one shape. A tensor's number among
// them is its *slot*. Walk.java fills the struct in.
#pragma once
#include "common/types.cuh"

// A number of elements for each slot.
template <int N> struct Offsets {
    i64 of[N];

    DEVICE Offsets plus(const Offsets& step, i64 times = 1) const {
        Offsets sum;
#pragma unroll
        for (int slot = 0; slot < N; slot++) sum.of[slot] = of[slot] + step.of[slot] * times;
        return sum;
    }
};

template <int AXES, int N> struct Walk {
    u64 extent[AXES];
    Offsets<N> stride[AXES];

    DEVICE const Offsets<N>& inner_stride() const { return stride[AXES - 1]; }

    // Where the walk is after `index` elements. A walk of one axis divides nothing, and one that has fewer than
    // 2^32 elements may divide in 32 bits.
    template <class Count = u64> DEVICE Offsets<N> at(u64 position) const {
        Count index = position;
        Offsets<N> offsets = {};
#pragma unroll
        for (int axis = AXES - 1; axis > 0; axis--) {
            const Count outer = index / Count(extent[axis]);
            offsets = offsets.plus(stride[axis], index - outer * Count(extent[axis]));
            index = outer;
        }
        return offsets.plus(stride[0], index);
    }
};

// A *pack* is N neighbouring elements that move in one vector access of up to 16 bytes. It must be aligned to its size.
#pragma once
#include "common/types.cuh"

template <int BYTES>
using Word = Choose<BYTES == 1, u8, Choose<BYTES == 2, u16, Choose<BYTES == 4, u32, Choose<BYTES == 8, uint2, uint4>>>>;

template <class T, int N> struct Pack {
    T at[N];

    // Through the read-only cache: nothing in this launch may write there.
    static DEVICE Pack load(const T* from) {
        return from_bits<Pack>(__ldg(reinterpret_cast<const Word<sizeof(T) * N>*>(from)));
    }

    DEVICE void store(T* to) const {
        using Whole = Word<sizeof(T) * N>;
        *reinterpret_cast<Whole*>(to) = from_bits<Whole>(*this);
    }
};

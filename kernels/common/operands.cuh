// The arguments of a generated formula, and how a thread reads one of them. variant.cuh gives SLOTS and CONSTANTS.
#pragma once
#include "common/pack.cuh"
#include "variant.cuh"

constexpr int OWN_SLOT = SLOTS - 1;

// How an operand's neighbours along the innermost axis are read; see Access.java.
enum Access { PACKED, UNIFORM, STRIDED, POSITION, STAGED };

struct Operands {
    // The address of a tensor's first element, or a position's first value. The kernel's own slot has the output's.
    i64 base[SLOTS];
    u64 constants[CONSTANTS];

    template <class T> DEVICE T* pointer(int slot) const { return reinterpret_cast<T*>(base[slot]); }
};

template <class T, Access ACCESS, int N> struct Input {
    Pack<T, ACCESS == UNIFORM ? 1 : N> values;

    DEVICE void fetch(i64 base, i64 offset, i64 step) {
        if constexpr (ACCESS == PACKED || ACCESS == UNIFORM) {
            values = values.load(reinterpret_cast<const T*>(base) + offset);
        } else if constexpr (ACCESS != STAGED) {
#pragma unroll
            for (int i = 0; i < N; i++, offset += step) {
                if constexpr (ACCESS == POSITION) values.at[i] = base + offset;
                else values.at[i] = Pack<T, 1>::load(reinterpret_cast<const T*>(base) + offset).at[0];
            }
        }
    }

    DEVICE T operator[](int i) const { return values.at[ACCESS == UNIFORM ? 0 : i]; }
};

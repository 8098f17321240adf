// Loads the operands of a generated formula, and evaluates it. The two are separate, so that many loads can be in flight.
//
// variant.cuh, which FusedVariant.java generates, gives:
//   OPERANDS(X)  X(slot, type, access) for each tensor or position that the formula reads
//   SLOTS        their count, and one more that belongs to the kernel
//   CONSTANTS    how many constants it takes, at least 1
//   Result formula(const u64* constants, operands...)
#pragma once
#include "common/operands.cuh"
#include "common/walk.cuh"
#include "variant.cuh"

// What the formula needs for N neighbouring elements.
template <int N> struct Inputs {
#define DECLARE(slot, T, access) Input<T, access, N> x##slot;
    OPERANDS(DECLARE)

    DEVICE void fetch(const Operands& operands, const Offsets<SLOTS>& at, const Offsets<SLOTS>& step) {
#define FETCH(slot, T, access) x##slot.fetch(operands.base[slot], at.of[slot], step.of[slot]);
        OPERANDS(FETCH)
    }

    DEVICE Result evaluate(const Operands& operands, int i) const {
#define PASS(slot, T, access) , x##slot[i]
        return formula(operands.constants OPERANDS(PASS));
    }
};

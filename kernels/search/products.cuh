// The screen's tensor core product: 64 rows by TILE_QUERIES queries, over one slice. float32 is read as tf32.
#pragma once
#include "hopper/wgmma.cuh"
#include "search/key.cuh"

constexpr int ACCUMULATORS = TILE_QUERIES / 2;

// An integer product is an int32, in the type that hopper::pin takes.
using Product = Choose<is_float<Element>, f32, u32>;

#if TILE_QUERIES == 128
#define PRODUCT_SHAPE "m64n128"
#define PRODUCT_OPERANDS "{" WGMMA_0_TO_63 "}, %64, %65"
#define PRODUCT_FLAG "%66"
#define PRODUCT_ACCUMULATORS(constraint) WGMMA_64(constraint, 0)
#elif TILE_QUERIES == 256
#define PRODUCT_SHAPE "m64n256"
#define PRODUCT_OPERANDS "{" WGMMA_0_TO_63 ", " WGMMA_64_TO_127 "}, %128, %129"
#define PRODUCT_FLAG "%130"
#define PRODUCT_ACCUMULATORS(constraint) WGMMA_64(constraint, 0), WGMMA_64(constraint, 64)
#endif

#define PRODUCT(types, constraint, options) \
    asm volatile("{ .reg .pred accumulate; setp.ne.b32 accumulate, " PRODUCT_FLAG ", 0;\n" \
                 "  wgmma.mma_async.sync.aligned." PRODUCT_SHAPE types " " PRODUCT_OPERANDS ", accumulate" options "; }" \
                 : PRODUCT_ACCUMULATORS(constraint) \
                 : "l"(rows), "l"(queries), "r"(int{accumulate}))

template <class T, class Sum> DEVICE void multiply(Sum (&d)[ACCUMULATORS], u64 rows, u64 queries, bool accumulate) {
    if constexpr (is_same<T, i8>) PRODUCT("k32.s32.s8.s8", "+r", "");
    else if constexpr (is_same<T, u8>) PRODUCT("k32.s32.u8.u8", "+r", "");
    else if constexpr (is_same<T, f16>) PRODUCT("k16.f32.f16.f16", "+f", ", 1, 1, 0, 0");
    else if constexpr (is_same<T, bf16>) PRODUCT("k16.f32.bf16.bf16", "+f", ", 1, 1, 0, 0");
    else PRODUCT("k8.f32.tf32.tf32", "+f", ", 1, 1");
}

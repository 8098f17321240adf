// One *turn*, or iteration, of a running sum: LANES neighbouring threads each take a pack of WIDTH neighbouring elements.
#pragma once
#include "common/pack.cuh"
#include "variant.cuh"

using Total = Choose<is_float<T>, f64, u64>;

constexpr int STEP = LANES * WIDTH;

// For floats it is -0, which alone leaves every value that it is added to as it is.
DEVICE Total empty_sum() { return Total(-0.0); }

// The running sums of this thread's pack, after `carry`, which moves on past the turn. All the warp must call it.
DEVICE Pack<OUT, WIDTH> running_sums(const Pack<T, WIDTH>& pack, Total& carry) {
    const u32 lane = threadIdx.x % LANES;
    Total sums[WIDTH];
    Total sum = empty_sum();
#pragma unroll
    for (int i = 0; i < WIDTH; i++) sums[i] = sum += cast<Total>(pack.at[i]);

    Total before = carry;
    if constexpr (LANES > 1) {
#pragma unroll
        for (int distance = 1; distance < LANES; distance *= 2) {
            const Total earlier = __shfl_up_sync(~0U, sum, distance, LANES);
            if (lane >= distance) sum += earlier;
        }
        const Total earlier = __shfl_up_sync(~0U, sum, 1, LANES);
        if (lane > 0) before += earlier;
        sum = __shfl_sync(~0U, sum, LANES - 1, LANES);
    }
    carry += sum;

    Pack<OUT, WIDTH> results;
#pragma unroll
    for (int i = 0; i < WIDTH; i++) results.at[i] = cast<OUT>(before + sums[i]);
    return results;
}

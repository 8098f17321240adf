// radix_count: adds to totals[row, pass, digit] how many of the row's elements have that digit in that pass.
// Launch:  block THREADS; one block for each of a row's `spans` spans.
// Needs:   0 < a span's length < 2^31.
#include "order/radix.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
radix_count(const Bits* __restrict__ input, u64* __restrict__ totals, const u64 n, const u32 spans,
            const u64 span_length, const u64 flip) {
    __shared__ u32 seen[PASSES * DIGITS];
    const u64 row = blockIdx.x / spans, start = blockIdx.x % spans * span_length;
    const u32 length = min(span_length, n - start);
    const Bits* const source = input + row * n + start;
    for (u32 i = threadIdx.x; i < PASSES * DIGITS; i += THREADS) seen[i] = 0;
    __syncthreads();

    for (u32 first = threadIdx.x; first < length; first += TILE) {
        Bits batch[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) batch[i] = source[min(first + i * THREADS, length - 1)];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (first + i * THREADS >= length) break;
#pragma unroll
            for (int pass = 0; pass < PASSES; pass++) {
                atomicAdd(&seen[pass * DIGITS + digit_of(batch[i], flip, pass)], 1);
            }
        }
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < PASSES * DIGITS; i += THREADS) {
        if (seen[i] > 0) atomicAdd(totals + row * (PASSES * DIGITS) + i, u64(seen[i]));
    }
}

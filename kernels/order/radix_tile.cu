// radix_tile: the first k, in order, of each row of n elements, and their indices.
// Idea:    a row that fits one tile goes through all the passes of the radix sort in shared memory.
// Launch:  block THREADS, with TILE values and TILE 16-bit indices of dynamic shared memory; one block for each row.
// Needs:   n <= TILE. `values` may be null, and `result` is used only if INDEXED.
#include "order/radix.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
radix_tile(const Bits* __restrict__ input, Bits* __restrict__ values, i64* __restrict__ result, const u32 n,
           const u32 k, const u64 flip) {
    extern __shared__ __align__(16) Bits ordered[];
    u16* const ordered_indices = reinterpret_cast<u16*>(ordered + TILE);
    const u64 row = blockIdx.x;

    Bits items[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) items[i] = is_within(i, n) ? (input + row * n + place_of(0))[32 * i] : 0;

#pragma unroll 1
    for (u32 pass = 0; pass < PASSES; pass++) {
        u32 places[ITEMS];
        rank_tile(items, n, flip, pass, places, [](u32) {});
#pragma unroll
        for (int i = 0; i < ITEMS; i++) ordered[places[i]] = items[i];
        if constexpr (INDEXED) {
            u16 indices[ITEMS];
#pragma unroll
            for (int i = 0; i < ITEMS; i++) indices[i] = pass == 0 ? place_of(i) : ordered_indices[place_of(i)];
            __syncthreads();
#pragma unroll
            for (int i = 0; i < ITEMS; i++) ordered_indices[places[i]] = indices[i];
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < ITEMS; i++) items[i] = ordered[place_of(i)];
    }

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        if (place_of(i) >= k) break;
        if (values) values[row * k + place_of(i)] = items[i];
        if constexpr (INDEXED) result[row * k + place_of(i)] = ordered_indices[place_of(i)];
    }
}

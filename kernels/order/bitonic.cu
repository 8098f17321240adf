// bitonic: the first k, in order, of each row of n elements, and their indices.
// Idea:    a block pads as many short rows as fit a tile to 2^log_run each, and sorts them all in one network.
// Launch:  block THREADS; one block for each TILE >> log_run rows.
// Needs:   n <= 2^log_run <= TILE. Either output may be null.
#include "order/network.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
bitonic(const Bits* __restrict__ input, Bits* __restrict__ values, i64* __restrict__ indices, const u64 rows,
        const u32 n, const u32 k, const int log_run, const u64 flip) {
    __shared__ Tile tile;
    const u64 first_row = u64(blockIdx.x) * (TILE >> log_run);
    const u32 column_mask = (1U << log_run) - 1;

#pragma unroll
    for (int turn = 0; turn < ITEMS_PER_THREAD; turn++) {
        const u32 i = turn * THREADS + threadIdx.x, column = i & column_mask;
        const u64 row = first_row + (i >> log_run);
        tile[i] = row < rows && column < n ? Item::of(key_of(input[row * n + column], flip), column) : padding();
    }
    __syncthreads();
    tile.sort(log_run, TILE);

    for (u32 i = threadIdx.x; i < TILE; i += THREADS) {
        const u32 rank = i & column_mask;
        const u64 row = first_row + (i >> log_run);
        if (row < rows && rank < k) {
            const u32 column = tile[i].position();
            if (values) values[row * k + rank] = input[row * n + column];
            if (indices) indices[row * k + rank] = column;
        }
    }
}

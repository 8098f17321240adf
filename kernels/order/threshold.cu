// threshold: the first k, in order, of each span of each row, and their indices.
// Idea:    read the span once, and keep only what beats the k-th best so far. When the kept items fill a tile, sort it
//          and tighten the threshold. On unordered data that happens a few times, however long the span is.
// Launch:  block THREADS; one block for each span. A row's last span also takes what the others leave over.
// Needs:   k <= TILE / 2, and k <= a span's length < 2^31. Either output may be null. With `origins`, the input is an
//          earlier launch's output, and those are its indices.
// Numbers: items arrive in the tile in any order, but no two are equal, so the result is always the same.
#include "order/network.cuh"

constexpr int BATCH = 64 / sizeof(Key);
// Wide items need more than 64 registers.
constexpr int THREADS_PER_SM = sizeof(Key) == 8 ? 768 : 1024;

extern "C" __global__ void __launch_bounds__(THREADS, THREADS_PER_SM / THREADS)
threshold(const Bits* __restrict__ input, const i64* __restrict__ origins, Bits* __restrict__ values,
          i64* __restrict__ indices, const u64 n, const u32 spans, const u32 k, const u64 flip) {
    __shared__ Tile tile;
    __shared__ u32 kept;
    const u32 span = blockIdx.x % spans;
    const u64 row_start = blockIdx.x / spans * n, span_start = span * (n / spans);
    const u32 length = span == spans - 1 ? n - span_start : n / spans;
    const Bits* const source = input + row_start + span_start;

    if (threadIdx.x == 0) kept = 0;
    __syncthreads();

    Item kth_best = padding();
    for (u32 start = 0; start < length; start += THREADS * BATCH) {
        const u32 first = start + threadIdx.x;
        Bits batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) batch[i] = source[min(first + i * THREADS, length - 1)];
        u32 waiting = 0;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            const u32 position = first + i * THREADS;
            waiting |= u32(position < length && Item::of(key_of(batch[i], flip), position) < kth_best) << i;
        }

        // The few that pass are read again, from the cache, which frees their registers for the network.
        while (true) {
            for (; waiting; waiting &= waiting - 1) {
                const u32 position = first + (__ffs(waiting) - 1) * THREADS;
                const Item item = Item::of(key_of(source[position], flip), position);
                if (!(item < kth_best)) continue;
                const u32 slot = atomicAdd(&kept, 1);
                if (slot >= TILE) break;
                tile[slot] = item;
            }
            if (!__syncthreads_or(waiting)) break;
            tile.sort(31 - __clz(TILE), TILE);
            kth_best = tile[k - 1];
            if (threadIdx.x == 0) kept = k;
            __syncthreads();
        }
    }

    const int log_run = max(32 - __clz(kept - 1), LOG_ITEMS);
    for (u32 i = kept + threadIdx.x; i < 1U << log_run; i += THREADS) tile[i] = padding();
    __syncthreads();
    tile.sort(log_run, 1U << log_run);

    for (u32 rank = threadIdx.x; rank < k; rank += THREADS) {
        const u64 column = span_start + tile[rank].position(), to = u64(blockIdx.x) * k + rank;
        if (values) values[to] = input[row_start + column];
        if (indices) indices[to] = origins ? origins[row_start + column] : i64(column);
    }
}

// scan_chained: output = the running sum along each line of a contiguous [lines, n], which is read only once.
// Idea:    a block holds a tile in its registers and publishes the tile's sum. The last tile of each 32 also publishes
//          the sum of those, the last of each 1,024 of those, and so on. A tile's start is then at most 31 sums from
//          each level, and no tile waits for a long chain of others.
// Launch:  block THREADS, with a warp for each level; one block for each tile of each line.
// Needs:   `ticket` and `tile_sums` are 0. `tile_sums` has two words for each sum, level after level, line after line. If
//          WIDTH > 1, each line starts at an aligned pack.
// Numbers: floats add up in float64, in an order that n fixes, and are rounded once.
#include "common/chain.cuh"
#include "common/prefetch.cuh"
#include "common/words.cuh"
#include "scan/running_sums.cuh"

constexpr int WARPS = THREADS / 32, TILE = THREADS * UNROLL * WIDTH, LEVEL_BITS = 5;
// On an H100, 400 was slower than none: tiles left L2 again before their turn.
constexpr int TILES_AHEAD = 96;

DEVICE Total sum_of_warp(Total sum) {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
    return sum;
}

// The sums that one line's tiles publish. Each of a sum's two words holds half of its bits, and a 1 above them.
struct TileSums {
    u64* words;
    u32 tiles, tile;

    // Which of its group of 32 the tile lies in, at a level.
    DEVICE u32 digit(u32 level) const { return u64(tile) >> level * LEVEL_BITS & 31; }

    // Where the sum that includes this tile goes.
    DEVICE u64* entry(u32 level) const {
        u64 index = u64(tile) >> level * LEVEL_BITS;
        for (u32 below = 0; below < level; below++) index += u64(tiles) >> below * LEVEL_BITS;
        return words + 2 * index;
    }

    DEVICE void post(u32 level, Total sum) const {
        const u32 lane = threadIdx.x % 32;
        if (lane < 2) publish(entry(level) + lane, 1ULL << 32 | u32(from_bits<u64>(sum) >> 32 * lane));
    }

    // The total of the earlier entries of the group. A whole warp calls it.
    DEVICE Total sum_before(u32 level) const {
        const u32 lane = threadIdx.x % 32;
        Total sum = empty_sum();
        if (lane < digit(level)) {
            const u64* const earlier = entry(level) - 2 * (lane + 1);
            u64 low, high;
            do {
                low = load_published(earlier);
                high = load_published(earlier + 1);
            } while ((low & high) >> 32 == 0);
            sum = from_bits<Total>(high << 32 | u32(low));
        }
        return sum_of_warp(sum);
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
scan_chained(const T* input, OUT* output, u32* ticket, u64* tile_sums, const u64 n, const u32 tiles, const u64 line_words) {
    __shared__ Total by_warp[WARPS], by_level[WARPS];
    const u32 number = take_ticket(ticket), line = number / tiles, tile = number % tiles;
    const u32 warp = threadIdx.x / 32, first = (warp * 32 * UNROLL + threadIdx.x % 32) * WIDTH;
    const u64 start = line * n + u64(tile) * TILE + first;
    // How many of the line's elements there are from this thread's first.
    const int left = int(min(n - u64(tile) * TILE, u64(TILE))) - int(first);

    // A block waits for the slowest load of all the tiles before it, so those loads should find their data in L2.
    const u64 ahead = start + TILES_AHEAD * TILE;
    if (threadIdx.x == 0 && ahead + TILE <= n * (gridDim.x / tiles)) prefetch(input + ahead, TILE * sizeof(T));

    Pack<T, WIDTH> packs[UNROLL];
    // One branch for all the packs, since a branch for each can make a load wait for the one before it.
    if (left >= (UNROLL - 1) * STEP + WIDTH) {
#pragma unroll
        for (int turn = 0; turn < UNROLL; turn++) packs[turn] = Pack<T, WIDTH>::load(input + start + turn * STEP);
    } else {
#pragma unroll
        for (int i = 0; i < UNROLL * WIDTH; i++) {
            const int at = i / WIDTH * STEP + i % WIDTH;
            packs[i / WIDTH].at[i % WIDTH] = at < left ? input[start + at] : T();
        }
    }

    Total sum = empty_sum();
#pragma unroll
    for (int turn = 0; turn < UNROLL; turn++) {
#pragma unroll
        for (int i = 0; i < WIDTH; i++) sum += cast<Total>(packs[turn].at[i]);
        packs[turn] = opaque(packs[turn]);
    }
    sum = sum_of_warp(sum);
    if (threadIdx.x % 32 == 0) by_warp[warp] = sum;
    __syncthreads();

    Total carry = empty_sum(), total = empty_sum();
#pragma unroll
    for (int other = 0; other < WARPS; other++) {
        if (other == warp) carry = total;
        total += by_warp[other];
    }
    const TileSums sums = {tile_sums + line * line_words, tiles, tile};
    if (warp == 0) sums.post(0, total);
    const u64 group_mask = (1ULL << min(warp + 1, 7U) * LEVEL_BITS) - 1;
    if ((tile & group_mask) == group_mask) {
        for (u32 level = 0; level <= warp; level++) total += sums.sum_before(level);
        sums.post(warp + 1, total);
    }
    const Total before = sums.sum_before(warp);
    if (threadIdx.x % 32 == 0) by_level[warp] = before;
    __syncthreads();
#pragma unroll
    for (int level = 0; level < WARPS; level++) carry += by_level[level];

#pragma unroll
    for (int turn = 0; turn < UNROLL; turn++) {
        const int at = turn * STEP;
        const Pack<OUT, WIDTH> results = running_sums(packs[turn], carry);
        if (at + WIDTH <= left) {
            results.store(output + start + at);
        } else {
#pragma unroll
            for (int i = 0; i < WIDTH; i++) {
                if (at + i < left) output[start + at + i] = results.at[i];
            }
        }
    }
}

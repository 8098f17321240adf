// What the kernels of the radix sort share: the digits of a key, and how a block ranks a tile by one of them.
#pragma once
#include "common/words.cuh"
#include "order/key.cuh"

constexpr int DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, PASSES = sizeof(T);
constexpr int WARPS = THREADS / 32, TILE = THREADS * ITEMS;
static_assert(THREADS >= DIGITS, "a thread looks after one digit");
static_assert(TILE < 1 << 16, "places in a tile take 16 bits");

DEVICE u32 digit_of(Bits bits, u64 flip, u32 pass) { return key_of(bits, flip) >> pass * DIGIT_BITS & (DIGITS - 1); }

// Where in the tile a thread's item i lies before it is ranked. A warp holds a contiguous range, and takes 32 at a time.
DEVICE u32 place_of(int i) { return threadIdx.x / 32 * (32 * ITEMS) + threadIdx.x % 32 + 32 * i; }

DEVICE bool is_within(int i, u32 length) { return 32 * i < int(length - place_of(0)); }

// The sum of `value` over the earlier of the first DIGITS threads. A barrier must lie between two calls.
template <class N> DEVICE N sum_before(N value) {
    __shared__ N totals[WARPS];
    const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    N sum = value;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const N earlier = __shfl_up_sync(~0U, sum, distance);
        if (lane >= distance) sum += earlier;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
#pragma unroll
    for (int other = 0; other < DIGITS / 32; other++) sum += other < warp ? totals[other] : 0;
    return sum - value;
}

// The lanes that have this digit too.
DEVICE u32 peers_of(u32 digit) {
    u32 peers = ~0U;
#pragma unroll
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        // In PTX, since the compiler tests the bit twice where this is written with __ballot_sync.
        u32 alike;
        asm volatile(
            "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
            "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
            : "=r"(alike) : "r"(digit), "r"(1U << bit));
        peers &= alike;
    }
    return peers;
}

// The elements of a sorted tile that have one digit.
struct Bucket {
    u32 start, count;
};

// Finds each item's place in the tile's stable order by one digit. Items past `length` come last, under the highest
// digit. The thread of each digit gets its bucket, and calls `counted` as soon as it knows the count. All threads must
// call it, and a barrier must lie between two calls.
template <class Counted>
DEVICE Bucket rank_tile(const Bits (&items)[ITEMS], u32 length, u64 flip, u32 pass, u32 (&places)[ITEMS],
                        Counted counted) {
    // How many of each digit a warp has; then where in the tile its first one goes.
    __shared__ __align__(16) u16 by_warp[WARPS][DIGITS];
    const u32 lane = threadIdx.x % 32;
    u16* const own = by_warp[threadIdx.x / 32];
    reinterpret_cast<uint4*>(own)[lane] = {};
    __syncwarp();

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const u32 digit = is_within(i, length) ? digit_of(items[i], flip, pass) : DIGITS - 1;
        const u32 peers = peers_of(digit);
        const u32 rank = own[digit] + __popc(peers & ((1U << lane) - 1));
        __syncwarp();
        if (peers >> lane == 1) own[digit] = rank + 1;
        __syncwarp();
        places[i] = opaque(rank << DIGIT_BITS | digit);
    }
    __syncthreads();

    Bucket bucket = {};
    if (threadIdx.x < DIGITS) {
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) bucket.count += by_warp[warp][threadIdx.x];
        counted(bucket.count);
    }
    bucket.start = sum_before(bucket.count);
    if (threadIdx.x < DIGITS) {
        u32 place = bucket.start;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            const u32 count = by_warp[warp][threadIdx.x];
            by_warp[warp][threadIdx.x] = place;
            place += count;
        }
    }
    __syncthreads();

#pragma unroll
    for (int i = 0; i < ITEMS; i++) places[i] = own[places[i] % DIGITS] + places[i] / DIGITS;
    return bucket;
}

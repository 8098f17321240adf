// A bitonic sorting network over a tile of shared memory. Keys carry their positions, so no two items are equal and
// the order is the stable one.
#pragma once
#include "order/key.cuh"

struct NarrowItem {
    u64 bits;

    static DEVICE NarrowItem of(u32 key, u32 position) { return {u64(key) << 32 | position}; }
    DEVICE u32 position() const { return u32(bits); }
    DEVICE bool operator<(const NarrowItem& other) const { return bits < other.bits; }
};

// Three words, where a u64 and a u32 would take four.
struct WideItem {
    u32 low, high, at;

    static DEVICE WideItem of(u64 key, u32 position) { return {u32(key), u32(key >> 32), position}; }
    DEVICE u64 key() const { return u64(high) << 32 | low; }
    DEVICE u32 position() const { return at; }
    DEVICE bool operator<(const WideItem& other) const { return key() == other.key() ? at < other.at : key() < other.key(); }
};

using Item = Choose<sizeof(Key) == 8, WideItem, NarrowItem>;

// It comes after every real item.
DEVICE Item padding() { return Item::of(~Key(0), ~0U); }

constexpr int LOG_ITEMS = 3, ITEMS_PER_THREAD = 1 << LOG_ITEMS, TILE = THREADS * ITEMS_PER_THREAD;

struct Tile {
    Item slots[TILE];

    // Swizzled, so that the threads of a warp fall into different banks at every distance that `sort` uses.
    DEVICE Item& operator[](u32 index) { return slots[index ^ (index >> LOG_ITEMS & 15)]; }

    // Sorts each run of 2^log_run among the first `count` items, a multiple of that and of ITEMS_PER_THREAD. A thread
    // takes its items through LOG_ITEMS steps at a time in registers. All call it after a barrier, and it ends with one.
    DEVICE void sort(int log_run, u32 count) {
        for (int stage = 1; stage <= log_run; stage++) {
            const u32 descending = stage < log_run ? 1U << stage : 0;
            for (int top = stage; top > 0; top -= LOG_ITEMS) {
                if (threadIdx.x * ITEMS_PER_THREAD < count) merge(max(top - LOG_ITEMS, 0), top, descending);
                __syncthreads();
            }
        }
    }

    // The steps whose partners differ in a bit from `low` up to `top`. Indices with the bit `descending` go that way.
    DEVICE void merge(int low, int top, u32 descending) {
        const u32 first = (threadIdx.x >> low << (low + LOG_ITEMS)) | (threadIdx.x & ((1U << low) - 1));
        Item items[ITEMS_PER_THREAD];
#pragma unroll
        for (int i = 0; i < ITEMS_PER_THREAD; i++) items[i] = (*this)[first | i << low];
#pragma unroll
        for (int bit = LOG_ITEMS - 1; bit >= 0; bit--) {
            if (low + bit >= top) continue;
#pragma unroll
            for (int i = 0; i < ITEMS_PER_THREAD; i++) {
                if (i >> bit & 1) continue;
                const Item a = items[i], b = items[i | 1 << bit];
                const bool swap = (b < a) != bool((first | i << low) & descending);
                items[i] = swap ? b : a;
                items[i | 1 << bit] = swap ? a : b;
            }
        }
#pragma unroll
        for (int i = 0; i < ITEMS_PER_THREAD; i++) (*this)[first | i << low] = items[i];
    }
};

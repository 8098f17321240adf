// A block's k best keys for one query. Keys that reach the floor are appended in any order; when the list is nearly
// full it is sorted and cut to k, which raises the floor. Rows differ, so the result does not depend on that order.
#pragma once
#include "search/key.cuh"

// A bitonic network in which every comparison points the same way, so that it sorts any count without padding.
DEVICE void sort_best_first(Key* keys, u32 count) {
    for (u64 run = 1; run < count; run *= 2) {
        for (u32 apart = run; apart > 0; apart /= 2) {
            for (u32 pair = threadIdx.x;; pair += THREADS) {
                const u32 low = 2 * pair - (pair & (apart - 1)), high = low ^ (apart == run ? 2 * apart - 1 : apart);
                if (low >= count) break;
                if (high >= count) continue;
                const Key a = keys[low], b = keys[high];
                if (b.beats(a)) keys[low] = b, keys[high] = a;
            }
            __syncthreads();
        }
    }
}

// Lives in shared memory; its keys are in global memory.
struct Shortlist {
    Key* keys;
    u32 capacity;  // at least k + THREADS
    u32 k;
    u32 count;
    Key floor;

    DEVICE bool wants(const Key& key) const { return key.exists() && !floor.beats(key); }

    // Returns whether the list must be trimmed before THREADS more keys come.
    DEVICE bool add(const Key& key) {
        const u32 slot = atomicAdd(&count, 1);
        keys[slot] = key;
        return slot + THREADS >= capacity;
    }

    // Called by the whole block, after a barrier. Leaves the best k in order.
    DEVICE void trim() {
        constexpr u32 STAGED = 2048;
        __shared__ Key staged[STAGED];
        const u32 all = count, kept = min(all, k);
        if (all <= STAGED) {
            for (u32 i = threadIdx.x; i < all; i += THREADS) staged[i] = keys[i];
            __syncthreads();
            sort_best_first(staged, all);
            for (u32 i = threadIdx.x; i < kept; i += THREADS) keys[i] = staged[i];
        } else {
            sort_best_first(keys, all);
        }
        __syncthreads();
        if (threadIdx.x == 0) {
            count = kept;
            if (kept == k) floor = keys[k - 1];
        }
        __syncthreads();
    }
};

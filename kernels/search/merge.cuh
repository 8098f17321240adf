// The merging of the lists that a scan's blocks leave, one for each slice of the rows.
#pragma once
#include "search/pass.cuh"
#include "search/shortlist.cuh"

// Adds the partial lists `first`, `first` + `stride` and so on to a block's list. They are read rank by rank, so that the
// floor rises early, until a key of every slice in a row has been refused.
DEVICE void merge_slices(Shortlist& list, const Pass& pass, u32 first, u32 stride, u32 slices) {
    const u32 keys = slices * list.k;
    for (u32 step = 0, refused = 0; step < keys && refused < slices; step += THREADS) {
        const u32 i = step + threadIdx.x;
        const Key key = i < keys ? pass.partial[(first + i % slices * stride) * pass.list_capacity + i / slices] : Key{};
        const bool wanted = list.wants(key);
        refused = __syncthreads_or(wanted) ? 0 : refused + THREADS;
        if (__syncthreads_or(wanted && list.add(key))) list.trim();
    }
}

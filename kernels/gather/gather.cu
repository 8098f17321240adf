// gather: output = source.take(indices, axis), for elements of any type.
// Idea:    a thread copies UNROLL packs of the dense output, and reads all their indices before it uses one. Where
//          slices are contiguous, a pack is up to 16 bytes.
// Launch:  block THREADS; one thread for each UNROLL packs.
// Needs:   if WIDTH > 1, aligned packs on both sides, each within one slice. COUNT holds the output's size.
// Numbers: a negative index counts from the end, and one out of range is clamped, so no read strays. If there
//          is a flag, it gets one of the indices outside least_index to axis_extent - 1.
#include "common/pack.cuh"
#include "common/walk.cuh"
#include "variant.cuh"

using Element = Word<ELEMENT_BYTES>;

// The walk is over the output's shape. The gathered axis moves the indices' offset, and the others move the source's.
enum Slot { SOURCE, INDICES, SLOTS };

extern "C" __global__ void __launch_bounds__(THREADS, 1)
gather(const Element* source, const i64* __restrict__ indices, Element* output, const Walk<RANK, SLOTS> walk,
       const i64 axis_extent, const i64 axis_stride, const i64 least_index, i64* flag, const u64 packs,
       const u64 first_block) {
    const u64 first = (first_block + blockIdx.x) * (THREADS * UNROLL) + threadIdx.x;

    // A thread past the end reads the last pack again, so that no load waits behind a branch.
    i64 offsets[UNROLL], picked[UNROLL];
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        const Offsets<SLOTS> at = walk.at<COUNT>(min(first + u * THREADS, packs - 1) * WIDTH);
        offsets[u] = at.of[SOURCE];
        picked[u] = indices[at.of[INDICES]];
    }
    Pack<Element, WIDTH> values[UNROLL];
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        const i64 slice = min(max(picked[u] < 0 ? picked[u] + axis_extent : picked[u], 0LL), axis_extent - 1);
        values[u] = values[u].load(source + offsets[u] + slice * axis_stride);
    }
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        if ((picked[u] < least_index || picked[u] >= axis_extent) && flag != nullptr) *flag = picked[u];
        if (first + u * THREADS < packs) values[u].store(output + (first + u * THREADS) * WIDTH);
    }
}

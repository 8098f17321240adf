// gather: output = source.take(indices, axis), for elements of any type.
// Idea:    a thread copies one pack of the dense output; where slices are contiguous, a pack is up to 16 bytes.
// Launch:  block THREADS; one thread for each pack.
// Needs:   if WIDTH > 1, aligned packs on both sides, each within one slice.
// Numbers: a negative index counts from the end, and one out of range is clamped, so no read strays. If there
//          is a flag, it gets one of the indices outside least_index to axis_extent - 1.
#include "common/pack.cuh"
#include "common/walk.cuh"
#include "variant.cuh"

using Element = Word<ELEMENT_BYTES>;

// The walk is over the output's shape. The source's slot stands still along the axis, and only there the indices' moves.
enum Slot { SOURCE, INDICES, SLOTS };

extern "C" __global__ void __launch_bounds__(THREADS)
gather(const Element* source, const i64* __restrict__ indices, Element* output, const Walk<RANK, SLOTS> walk,
       const i64 axis_extent, const i64 axis_stride, const i64 least_index, i64* flag, const u64 packs,
       const u64 first_block) {
    const u64 pack = (first_block + blockIdx.x) * THREADS + threadIdx.x;
    if (pack >= packs) return;

    const Offsets<SLOTS> at = walk.at(pack * WIDTH);
    const i64 index = indices[at.of[INDICES]];
    if ((index < least_index || index >= axis_extent) && flag != nullptr) *flag = index;
    const i64 slice = min(max(index < 0 ? index + axis_extent : index, 0LL), axis_extent - 1);
    Pack<Element, WIDTH>::load(source + at.of[SOURCE] + slice * axis_stride).store(output + pack * WIDTH);
}

// scan_totals: totals[outer, span, inner] = the sum of the span, from which `scan` learns where each span starts.
// Launch:  block THREADS; LANES threads for each span.
// Needs:   if WIDTH > 1, an inner extent of 1, and aligned packs that fill each span.
#include "scan/span.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
scan_totals(const T* input, Total* __restrict__ totals, const Lines lines) {
    const Span span(lines);
    Total sum = empty_sum();
    for (u64 done = 0; done < span.length; done += UNROLL * STEP) {
        Pack<T, WIDTH> packs[UNROLL];
        span.fetch(input, done, packs);
#pragma unroll
        for (int turn = 0; turn < UNROLL; turn++) {
            if (Span::position(done, turn) >= span.length) continue;
#pragma unroll
            for (int i = 0; i < WIDTH; i++) sum += cast<Total>(packs[turn].at[i]);
        }
    }
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
    if (span.length > 0 && threadIdx.x % LANES == 0) totals[span.number] = sum;
}

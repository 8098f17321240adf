// scan: output = the running sum of input along the middle axis of [outer, n, inner].
// Idea:    a warp, or a part of one, walks a span and carries its sum, so there is no barrier and no waiting on others.
// Launch:  block THREADS; LANES threads for each span.
// Needs:   if WIDTH > 1, an inner extent of 1, and aligned packs that fill each span. If a line has several spans,
//          `totals` holds the running sum of what scan_totals gave.
// Numbers: floats add up in float64, in an order that the launch shape fixes, and are rounded once.
#include "scan/span.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
scan(const T* input, const Total* __restrict__ totals, OUT* output, const Lines lines) {
    const Span span(lines);
    Total carry = span.is_first || span.length == 0 ? empty_sum() : totals[span.number - lines.inner];

    // Every lane takes every turn, since the spans in a warp shuffle together.
    for (u64 done = 0; done < lines.span_length; done += UNROLL * STEP) {
        Pack<T, WIDTH> packs[UNROLL];
        span.fetch(input, done, packs);
#pragma unroll
        for (int turn = 0; turn < UNROLL; turn++) {
            const Pack<OUT, WIDTH> results = running_sums(packs[turn], carry);
            const u64 at = Span::position(done, turn);
            if (at < span.length) results.store(output + span.start + at * span.stride);
        }
    }
}

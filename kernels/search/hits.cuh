// A *hit* is a product of a row and a query that the query's threshold did not rule out. A thread holds the hits of its
// last tile, and appends them to their queries' lists of candidates. Reserving a place in a list takes a round trip to
// L2, so it appends one at a time while the next tile is multiplied.
#pragma once
#include "hopper/wgmma.cuh"
#include "search/marks.cuh"
#include "search/row_measure.cuh"

constexpr int ACCUMULATORS = TILE_QUERIES / 2;

// An integer product is an int32 in an unsigned variable.
using Product = Choose<is_float<Element>, f32, u32>;

class Hits {
public:
    // The thread has two rows, `row` and `row` + 8, of which `live` tells whether each can be found at all.
    DEVICE void find(const Pass& pass, const Product (&products)[ACCUMULATORS], u32 row, int query,
                     const RowMeasure (&rows)[2], const bool (&live)[2]) {
        first_row = row;
        first_query = query;
        const f32 sizes[2] = {rows[0].size(), rows[1].size()};
        const float2* all_thresholds = thresholds_from(pass, row);
#pragma unroll
        for (int i = 0; i < ACCUMULATORS; i += 4) {
            const int pair = query + hopper::columns_across(i);
            const float4 thresholds = __ldg(reinterpret_cast<const float4*>(all_thresholds + pair));
            const int2 zeros = is_same<Element, u8> ? __ldg(reinterpret_cast<const int2*>(pass.zero_points + pair)) : int2{};
#pragma unroll
            for (int j = 0; j < 4; j++) {
                const f32 threshold = j % 2 == 0 ? fmaf(thresholds.x, sizes[j / 2], thresholds.y)
                                                 : fmaf(thresholds.z, sizes[j / 2], thresholds.w);
                const f32 product = value(products[i + j], j % 2 == 0 ? zeros.x : zeros.y, rows[j / 2]);
                if (!(product < threshold)) words[i / 32] |= 1u << (i + j) % 32;
            }
        }
#pragma unroll
        for (int w = 0; w < WORDS; w++) words[w] &= (live[0] ? 0x33333333 : 0) | (live[1] ? 0xCCCCCCCC : 0);
    }

    // Writes the marks of the two rows, the first at `marks`, and forgets the hits of groups that go by the marks alone.
    // Each four bits of a word are the thread's hits in one group, whose other queries its three neighbours hold.
    DEVICE void mark(u32* marks, u32 crowded) {
        constexpr u32 EACH_GROUP = 0x11111111;
        u32 upper = 0, lower = 0;
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            const u32 either = words[w] | words[w] >> 1;
            upper |= (either & EACH_GROUP) << w;
            lower |= (either >> 2 & EACH_GROUP) << w;
            words[w] &= ~((crowded >> w & EACH_GROUP) * 0xF);
        }
        const bool odd = threadIdx.x % 2;
        u32 mine = (odd ? lower : upper) | __shfl_xor_sync(~0u, odd ? upper : lower, 1);
        mine |= __shfl_xor_sync(~0u, mine, 2);
        if (threadIdx.x % 4 < 2) marks[odd ? 8 : 0] = mine;
    }

    // Writes the hit whose place was reserved last time, and reserves one for the next. Returns false if there is none.
    DEVICE bool advance(const Pass& pass, bool filter_each) {
        if (place < pass.candidate_capacity) pass.candidates[pending_query * pass.candidate_capacity + place] = pending_row;
        if (place == pass.candidate_capacity) Group::of(pending_query).crowd(pass);
        place = NOWHERE;

        const int i = take();
        if (i < 0) return false;
        pending_row = first_row + hopper::rows_down(i);
        pending_query = first_query + hopper::columns_across(i);
        Query& query = pass.queries[pending_query];
        if (pending_query < pass.query_count && (!filter_each || query.filter.keeps(pending_row))) {
            place = atomicAdd(&query.candidates, 1);
        }
        return true;
    }

    DEVICE bool any() const {
        u32 all = 0;
#pragma unroll
        for (int w = 0; w < WORDS; w++) all |= words[w];
        return all != 0;
    }

private:
    static constexpr int WORDS = ACCUMULATORS / 32;
    static constexpr u32 NOWHERE = ~0u;

    static DEVICE f32 value(f32 product, i32, const RowMeasure&) { return product; }

    // 32,768 products of two bytes fit an int32.
    static DEVICE f32 value(u32 product, i32 zero_point, const RowMeasure& row) {
        return i32(product - zero_point * row.sum);
    }

    DEVICE int take() {
        int found = -1;
        if (!any()) return found;
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            const u32 lowest = found < 0 ? words[w] & -words[w] : 0;
            words[w] ^= lowest;
            found = lowest ? 32 * w + 31 - __clz(lowest) : found;
        }
        return found;
    }

    u32 words[WORDS] = {};  // a bit for each accumulator
    u32 first_row = 0;
    int first_query = 0;
    u32 pending_row = 0;
    int pending_query = 0;
    u32 place = NOWHERE;
};

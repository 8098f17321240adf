// How threads share the reading of rows. A *team* of 8 lanes reads each row together: lane i takes every eighth *pack*
// of elements, and a butterfly adds the lanes' sums.
#pragma once
#include "search/pass.cuh"

constexpr int TEAM_LANES = 8;
constexpr int TEAM_ROWS = 4;
constexpr int STEP_ROWS = THREADS / TEAM_LANES * TEAM_ROWS;  // that a block scores at a time
constexpr int PACK = sizeof(Element) == 1 ? 8 : 16 / sizeof(Element);
constexpr int TEAM_ELEMENTS = TEAM_LANES * PACK;  // of a row, that a team loads at a time
constexpr int PART = 16 / sizeof(Real);  // of a pack, whose query elements come in one load

DEVICE int team() { return threadIdx.x / TEAM_LANES; }

DEVICE int team_lane() { return threadIdx.x % TEAM_LANES; }

// Where element i of a rounded query is kept. The order is [group][TEAM_ELEMENTS of a row][query][part][lane], so a
// team's loads are contiguous, and a lane reaches all its queries at fixed offsets from one address.
DEVICE Real* query_element(const Pass& pass, u32 query, i64 i) {
    const int member = query % GROUP_QUERIES, lane = i / PACK % TEAM_LANES, part = i % PACK / PART;
    return pass.vectors + (query - member) * pass.padded_dimension + (i - i % TEAM_ELEMENTS) * GROUP_QUERIES +
           member * TEAM_ELEMENTS + (part * TEAM_LANES + lane) * PART + i % PART;
}

// Whole warps must call these.
template <class T> DEVICE T team_sum(T mine) {
#pragma unroll
    for (int apart = 1; apart < TEAM_LANES; apart *= 2) mine += __shfl_xor_sync(~0u, mine, apart);
    return mine;
}

DEVICE f64 team_max(f64 mine) {
#pragma unroll
    for (int apart = 1; apart < TEAM_LANES; apart *= 2) mine = fmax(mine, __shfl_xor_sync(~0u, mine, apart));
    return mine;
}

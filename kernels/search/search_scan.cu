// search_scan: the k best of a slice of rows for each unscreened query, on any GPU and for any type.
// Idea:    a block scores every row of its slice against a group of queries.
// Launch:  block THREADS; pass.slices blocks for each group of queries. Blocks that share a slice are neighbours.
// Needs:   GROUP <= 8; queries padded to a multiple of GROUP. Followed by search_merge.
// Numbers: see search/score.cuh.
#include "search/group_scan.cuh"

// Whether no later row can be found: a query with a NaN finds none, and all rows tie for a zero query.
DEVICE bool is_settled(const Query& query, const Key& floor) {
    return query.norm != query.norm || (METRIC != L2 && query.zero && floor.exists());
}

extern "C" __global__ void __launch_bounds__(THREADS, sizeof(Real) == 4 ? 2 : 1)
search_scan(const __grid_constant__ Pass pass, const i64 first_row, const i64 end_row) {
    __shared__ Shortlist lists[GROUP];
    const int groups = gridDim.x / pass.slices, slice = blockIdx.x / groups;
    GroupScan scan(pass, lists, blockIdx.x % groups * GROUP);
    bool serving = team_lane() < GROUP && scan.query().unscreened;
    if (!__syncthreads_or(serving)) return;

    bool new_floors = true;
    for (i64 step = first_row + i64(slice) * STEP_ROWS; step < end_row; step += pass.slices * STEP_ROWS) {
        if (new_floors) {
            serving = serving && !is_settled(scan.query(), scan.list().floor);
            if (!__syncthreads_or(serving)) break;
        }
        new_floors = scan.add(min(end_row - step, i64(STEP_ROWS)), [&](u32 i) { return u32(step) + i; }, serving);
    }
    scan.finish();
}

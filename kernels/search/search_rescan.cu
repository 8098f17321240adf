// search_rescan: the k best of a round's marked rows, for each query of a crowded group.
// Idea:    a block reads the marks of a slice of the round, and queues its group's rows until there are enough to score.
// Launch:  block THREADS; pass.slices blocks for each group of queries, crowded or not.
// Needs:   GROUP = 8. Followed by search_refine, which merges the slices' lists.
// Numbers: see search/score.cuh.
#include "search/group_scan.cuh"
#include "search/marks.cuh"

static_assert(GROUP == GROUP_QUERIES && RESCAN_CHUNK == 4 * THREADS);

extern "C" __global__ void __launch_bounds__(THREADS, sizeof(Real) == 4 && ALIGNMENT == 16 ? 2 : 1)
search_rescan(const __grid_constant__ Pass pass, const Round round) {
    __shared__ Shortlist lists[GROUP];
    __shared__ u32 queue[STEP_ROWS + RESCAN_CHUNK], queued;
    const Crowds crowds(pass);
    if (crowds.count() == 0) return;
    const u32 slice = blockIdx.x / crowds.count(), slices = crowds.slices(pass, round);
    if (slice >= slices) return;

    const Group group = crowds.with_rank(blockIdx.x % crowds.count());
    GroupScan scan(pass, lists, group.first_query());
    const bool serving = scan.query_index() < pass.query_count && !scan.query().unscreened;
    if (threadIdx.x == 0) queued = 0;
    __syncthreads();

    for (u32 chunk = slice * RESCAN_CHUNK; chunk < round.rows(); chunk += slices * RESCAN_CHUNK) {
        const u32 position = chunk + 4 * threadIdx.x;
        if (position < round.rows()) {
            const auto marks = Pack<u32, 4>::load(marks_of(pass, round, group.query_tile) + position);
#pragma unroll
            for (int i = 0; i < 4; i++) {
                if (marks.at[i] >> group.bit & 1) queue[atomicAdd(&queued, 1)] = round.row(position + i);
            }
        }
        __syncthreads();

        const u32 enough = chunk + slices * RESCAN_CHUNK < round.rows() ? STEP_ROWS : 1;
        u32 left = queued;
        while (left >= enough) {
            const u32 count = min(left, STEP_ROWS);
            left -= count;
            scan.add(count, [&](u32 i) { return queue[left + i]; }, serving);
        }
        __syncthreads();
        if (threadIdx.x == 0) queued = left;
        __syncthreads();
    }
    scan.finish();
}

// search_refine: scores the rows that a round's screen let through, and sets each query's threshold for the next round.
// Idea:    a block takes one query. The first round has no screen, and all its rows are candidates. The rows of a
//          crowded group have been scored by search_rescan, and are only merged.
// Launch:  block THREADS; one block for each query.
// Numbers: see search/score.cuh.
#include "search/threshold.cuh"
#include "search/marks.cuh"
#include "search/merge.cuh"
#include "search/score.cuh"

DEVICE void score_candidates(Shortlist& list, const Pass& pass, const Round& round) {
    const Query& query = pass.queries[blockIdx.x];
    const bool first_round = round.growth == 0;
    const u32 count = first_round ? round.rows() : query.candidates;
    const u32* candidates = pass.candidates + blockIdx.x * pass.candidate_capacity;
    const auto candidate = [&](u32 i) { return first_round ? round.row(i) : candidates[i]; };
    for (u32 step = 0; step < count; step += STEP_ROWS) {
        const u32 first = step + team() * TEAM_ROWS;
        bool full = false;
        if (__any_sync(~0u, first < count)) {
            u32 rows[TEAM_ROWS];
#pragma unroll
            for (int r = 0; r < TEAM_ROWS; r++) rows[r] = min(candidate(min(first + r, count - 1)), u32(pass.rows - 1));
            const u32 wanted = first + team_lane() < count ? 1u << team_lane() : 0;  // a lane for each of the team's rows
            Score scores[TEAM_ROWS];
            score_rows<1>(pass, blockIdx.x, rows, wanted, list.floor, scores);

            Key key{};
#pragma unroll
            for (int r = 0; r < TEAM_ROWS; r++) {
                if (wanted >> r & 1) key = Key::of(scores[r], candidate(first + r));
            }
            full = list.wants(key) && key.row < pass.rows && query.filter.keeps(key.row) && list.add(key);
        }
        if (__syncthreads_or(full)) list.trim();
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 2)
search_refine(const __grid_constant__ Pass pass, const Round round) {
    __shared__ Shortlist list;
    Query& query = pass.queries[blockIdx.x];
    if (query.unscreened) return;
    if (threadIdx.x == 0) {
        list = {pass.best + blockIdx.x * pass.list_capacity, u32(pass.list_capacity), query.k, query.kept, query.floor};
    }
    __syncthreads();

    const Crowds crowds(pass);
    const Group group = Group::of(blockIdx.x);
    if (crowds.has(group)) {
        const u32 first = crowds.rank(group) * GROUP_QUERIES + blockIdx.x % GROUP_QUERIES;
        merge_slices(list, pass, first, crowds.count() * GROUP_QUERIES, crowds.slices(pass, round));
    } else {
        score_candidates(list, pass, round);
    }
    list.trim();

    if (threadIdx.x > 0) return;
    query.kept = list.count;
    query.floor = list.floor;
    query.candidates = 0;
    pass.thresholds[blockIdx.x] = threshold_for(query, false);
    if (!is_float<Element>) {
        late_thresholds(pass)[blockIdx.x] = threshold_for(query, query.whole && list.floor.row < first_late_row(pass));
    }
}

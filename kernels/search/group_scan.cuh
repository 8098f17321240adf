// A block that scores rows against GROUP neighbouring queries, whose sums stay in registers, and keeps each query's best
// in the block's partial lists. Only keys that reach a query's floor are written. A lane of each team serves each query.
#pragma once
#include "search/score.cuh"
#include "search/shortlist.cuh"

static_assert(GROUP <= TEAM_LANES);

// The whole block calls each method.
class GroupScan {
public:
    // A barrier must follow. `lists` is in shared memory.
    DEVICE GroupScan(const Pass& pass, Shortlist* lists, int first_query)
        : pass(pass), lists(lists), first_query(first_query) {
        if (threadIdx.x < GROUP) {
            Key* keys = pass.partial + (blockIdx.x * GROUP + threadIdx.x) * pass.list_capacity;
            list() = {keys, u32(pass.list_capacity), query().k, 0, query().floor};
        }
    }

    DEVICE int query_index() const { return first_query + team_lane() % GROUP; }

    DEVICE const Query& query() const { return pass.queries[query_index()]; }

    DEVICE Shortlist& list() const { return lists[team_lane() % GROUP]; }

    // Scores the rows row_at(0) to row_at(count - 1), up to STEP_ROWS of them, for the queries of the lanes that are
    // `serving`. Ends with a barrier, and returns whether the floors may have risen.
    template <class RowAt> DEVICE bool add(u32 count, RowAt row_at, bool serving) {
        const u32 first = team() * TEAM_ROWS;
        u32 rows[TEAM_ROWS], wanted = 0;
#pragma unroll
        for (int r = 0; r < TEAM_ROWS; r++) {
            rows[r] = row_at(min(first + r, count - 1));
            wanted |= (serving && first + r < count) << r;
        }
        Score scores[TEAM_ROWS];
        score_rows<GROUP>(pass, first_query, rows, wanted, list().floor, scores);

        bool full = false;
#pragma unroll
        for (int r = 0; r < TEAM_ROWS; r++) {
            const Key key = Key::of(scores[r], rows[r]);
            if (wanted >> r & 1 && list().wants(key) && query().filter.keeps(key.row)) full |= list().add(key);
        }
        if (!__syncthreads_or(full)) return false;
#pragma unroll 1
        for (int q = 0; q < GROUP; q++) lists[q].trim();
        return true;
    }

    // Leaves k keys in each list, best first.
    DEVICE void finish() {
#pragma unroll 1
        for (int q = 0; q < GROUP; q++) {
            lists[q].trim();
            for (u32 i = lists[q].count + threadIdx.x; i < lists[q].k; i += THREADS) lists[q].keys[i] = Key{};
        }
    }

private:
    const Pass& pass;
    Shortlist* lists;
    int first_query;
};

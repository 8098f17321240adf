// search_merge: adds what search_scan found in each slice to a query's best so far, and writes the answer.
// Idea:    a block takes one query.
// Launch:  block THREADS; one block for each query.
// Numbers: places that no row fills get the index -1 and the worst infinity.
#include "search/merge.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1) search_merge(const Pass pass, const int group_size) {
    __shared__ Shortlist list;
    Query& query = pass.queries[blockIdx.x];
    if (threadIdx.x == 0) {
        list = {pass.best + blockIdx.x * pass.list_capacity, u32(pass.list_capacity), query.k, query.kept, query.floor};
    }
    __syncthreads();

    if (query.unscreened) {
        merge_slices(list, pass, blockIdx.x, (pass.query_count + group_size - 1) / group_size * group_size, pass.slices);
        list.trim();
        if (threadIdx.x == 0) query.kept = list.count, query.floor = list.floor;
    }

    for (i64 i = threadIdx.x; i < query.outputs; i += THREADS) {
        const Key key = i < list.count ? list.keys[i] : Key{};
        query.scores[i] = key.score();
        query.indices[i] = key.exists() ? i64(key.row) : -1;
    }
}

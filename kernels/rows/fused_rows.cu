// fused_rows: runs a chain of elementwise steps and folds along rows, and reads each row once.
// Idea:    LANES threads hold a row in their registers: part of a warp, a block, or a cluster of blocks. Each step runs
//          over all that a thread holds, and at a fold the threads join their states, so that all have the result.
// Launch:  block THREADS; one block for each THREADS / LANES rows, or one cluster of LANES / THREADS blocks for a row.
// Needs:   a row of more than (PACKS - 1) * LANES and at most PACKS * LANES whole packs of WIDTH; dense outputs.
//          Unless RAGGED, WIDTH divides the length. If RAGGED, packed operands are dense, and LANES and the packs of a
//          row are both at least 2 * WIDTH.
// Numbers: steps round as in elementwise.cu, and folds as in reduce/folds.cuh.
//
// variant.cuh, which RowsVariant.java generates, includes rows/row.cuh and gives `stages`.
#include "variant.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
#if LANES > THREADS
__cluster_dims__(LANES / THREADS, 1, 1)
#endif
fused_rows(const Operands operands, const Outputs outputs, const Walk<KEPT_RANK, SLOTS> kept, const Offsets<SLOTS> step,
           const u64 rows, const u32 length, const u32 rows_ahead, const u64 first_block) {
    const u64 thread = (first_block + blockIdx.x) * THREADS + threadIdx.x;
    const u64 row = min(thread / LANES, rows - 1);
    const u32 lane = LANES > THREADS ? thread % LANES : threadIdx.x % LANES;
    if constexpr (CLUSTER > 1) arrive_in_cluster();
    const bool exists = THREADS <= LANES || thread / LANES < rows;
    const Offsets<SLOTS> ahead = kept.at(min(row + rows_ahead, rows - 1));
    stages(Row{operands, outputs, kept.at(row), ahead, step, row, length, lane, exists});
}

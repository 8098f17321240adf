// batched_cholesky: the Cholesky factor of each matrix of a batch.
// Idea:    a team loads, scales, factors, checks and stores its matrix, so the batch takes one launch.
// Launch:  block THREADS, of THREADS / LANES teams; a team for each matrix; shared memory and workspace as TeamMemory says.
// Needs:   n <= LANES if LANES <= 32; 2 n reals.
// Numbers: float64 with fused multiply-adds, rounded once to T.
#include "factor/batched.cuh"
#include "factor/in_registers.cuh"
#include "factor/singularity.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
batched_cholesky(const Factor factor, const TeamMemory memory, f64* workspace, const i64 batch, const i64 first_block) {
    bool in_batch;
    const Team team = my_team();
    const Work work = begin(factor, memory, workspace, batch, first_block, in_batch);

    if constexpr (LANES <= 32) {
        cholesky_in_registers<LANES>(team, work.a, work.n);
    } else {
        factor_cholesky(team, work.a, work.n);
    }
    if (cholesky_is_singular(team, work.a, work.n, work.reals) && team.leads()) work.report(FAILED);
    if (in_batch) work.store_cholesky(team);
}

// batched_solve: x with a @ x = b, for each matrix of a batch.
// Idea:    a team eliminates in [a | probe | b], so the condition estimate's first solve is one more column.
// Launch:  block THREADS, of THREADS / LANES teams; a team for each matrix; shared memory and workspace as TeamMemory says.
// Needs:   n <= 1024, and n <= LANES if LANES <= 32; n + 1 + sides columns; 2 n reals.
// Numbers: float64 with fused multiply-adds and partial pivoting, rounded once to T.
#include "factor/batched.cuh"
#include "factor/in_registers.cuh"
#include "factor/singularity.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
batched_solve(const Factor factor, const TeamMemory memory, f64* workspace, const i64 batch, const i64 first_block) {
    bool in_batch;
    const Team team = my_team();
    const Work work = begin(factor, memory, workspace, batch, first_block, in_batch);
    const Index n = work.n;

    if constexpr (LANES <= 32) {
        solve_in_registers<LANES>(team, work.a, n, n + 1 + work.sides);
    } else {
        factor_lu(team, work.a, n, n + 1 + work.sides);
        solve_upper(team, work.a, STORED, work.a.from(0, n), n, 1 + work.sides);
    }
    if (lu_is_singular(team, work.a, n, work.reals) && team.leads()) work.report(FAILED);
    if (in_batch) work.store_solution(team);
}

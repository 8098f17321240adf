// batched_svd: the reduced singular value decomposition of each matrix of a batch.
// Idea:    a team reflects its matrix to bidiagonal form and runs the QR iteration. Both u and v are products of
//          reflections and rotations, so they are orthonormal whatever the rank.
// Launch:  block THREADS, of THREADS / LANES teams; a team for each matrix; shared memory and workspace as TeamMemory says.
// Needs:   m >= n; the room that Bidiagonal asks for.
// Numbers: float64 with fused multiply-adds, backward stable, rounded once to T.
#include "factor/batched.cuh"
#include "factor/bidiagonal.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
batched_svd(const Factor factor, const TeamMemory memory, f64* workspace, const i64 batch, const i64 first_block) {
    bool in_batch;
    const Team team = my_team();
    const Work work = begin(factor, memory, workspace, batch, first_block, in_batch);
    const Matrix u = work.a;
    const Bidiagonal bidiagonal = {team, work};

    bidiagonal.reduce();
    multiply_reflectors(team, u, bidiagonal.lefts(), work.m, work.n);
    bidiagonal.diagonalize(u, work.m);
    work.sort(team);
    __syncthreads();
    if (in_batch) work.store_svd(team, u, bidiagonal.v());
}

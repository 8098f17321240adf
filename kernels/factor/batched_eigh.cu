// batched_eigh: the eigenvalues and eigenvectors of each symmetric matrix of a batch.
// Idea:    a team reflects its matrix to tridiagonal form and runs the QR iteration, all in the room of one matrix.
// Launch:  block THREADS, of THREADS / LANES teams; a team for each matrix; shared memory and workspace as TeamMemory says.
// Needs:   n + 1 columns; 4 n reals.
// Numbers: float64 with fused multiply-adds, backward stable, rounded once to T.
#include "factor/batched.cuh"
#include "factor/householder.cuh"
#include "factor/qr_iteration.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
batched_eigh(const Factor factor, const TeamMemory memory, f64* workspace, const i64 batch, const i64 first_block) {
    bool in_batch;
    const Team team = my_team();
    const Work work = begin(factor, memory, workspace, batch, first_block, in_batch);
    const Index n = work.n;
    const Matrix a = work.a;
    f64* const d = work.reals;
    f64* const e = d + n;
    f64* const taus = e + n;

    for (Index k = 0; k + 1 < n; k++) {
        const Matrix v = a.from(k + 1, k), rest = a.from(k + 1, k + 1);
        const Index length = n - k - 1;
        make_reflector(team, v, length, e + k, taus + k + 1);
        reflect(team, v, taus[k + 1], rest, length, length);
        reflect(team, v, taus[k + 1], rest.transposed(), length, length);
    }

    // Seen from the spare column, each reflector starts on the diagonal. The first is the identity.
    const Matrix vectors = a.from(0, -1);
    for (Index i = team.rank; i < n; i += team.size) {
        d[i] = a(i, i);
        vectors(i, 0) = 0;
    }
    if (team.leads()) taus[0] = 0;
    __syncthreads();
    multiply_reflectors(team, vectors, taus, n, n);

    const Rotations rotations = {by_columns(taus, n)};
    iterate(team, work, d, e, [&](Index low, Index high) { sweep_tridiagonal(d, e, low, high, rotations); },
            [&](Index low, Index high) { rotations.apply(team, vectors, n, low, high); });
    work.sort(team);
    __syncthreads();
    if (in_batch) work.store_eigh(team, vectors);
}

// What the batched kernels share: a team of LANES threads for each matrix, and where that team's memory is.
//
// A block is one team, or one warp of several. A team's vectors are in shared memory. Its matrices are too if IN_SHARED,
// and otherwise in a region of the workspace, which stays in the caches as far as it can.
#pragma once
#include "factor/scaling.cuh"

constexpr int TEAMS = THREADS / LANES;
static_assert(TEAMS == 1 || THREADS == 32);

// One team's memory, in float64 words. Leading dimensions are odd, so that neither rows nor columns share a bank.
struct TeamMemory {
    i64 leading;
    i64 matrix_words;
    // The reals come first among the vectors, and the integers after them.
    i64 real_words;
    i64 vector_words;
};

extern __shared__ f64 shared_words[];

DEVICE Team my_team() { return {int(threadIdx.x % LANES), LANES}; }

// Loads and scales this team's matrix. EIGH's gets a spare column on its left.
// A team past the end of the batch repeats the last matrix, and must store nothing: `in_batch` is then false.
DEVICE Work begin(const Factor& factor, const TeamMemory& memory, f64* workspace, i64 batch, i64 first_block,
                  bool& in_batch) {
    const Team team = my_team();
    const int place = threadIdx.x / LANES;
    const i64 number = (first_block + blockIdx.x) * TEAMS + place;
    in_batch = number < batch;

    f64* const reals = shared_words + place * int(memory.vector_words + (IN_SHARED ? memory.matrix_words : 0));
    f64* const matrices = IN_SHARED ? reals + int(memory.vector_words)
                                    : workspace + (i64(blockIdx.x) * TEAMS + place) * memory.matrix_words;
    const Work work(factor, min(number, batch - 1), by_columns(matrices, memory.leading).from(0, KIND == EIGH), reals,
                    reinterpret_cast<int*>(reals + int(memory.real_words)));

    for (int i = team.rank; i < 2 * int(memory.vector_words - memory.real_words); i += LANES) work.integers[i] = 0;
    __syncthreads();
    work.load(team);
    __syncthreads();
    if constexpr (KIND == SOLVE) {
        work.measure_columns(team);
        __syncthreads();
        work.measure_rows(team);
        __syncthreads();
    }
    if constexpr (HAS_SIDES) {
        work.measure_sides(team);
        __syncthreads();
    }
    work.scale(team);
    __syncthreads();
    return work;
}

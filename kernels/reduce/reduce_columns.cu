// reduce_columns: folds a formula along axes that are far apart in memory.
// Idea:    neighbouring threads own neighbouring packs of WIDTH columns, so a warp reads along a row. The rest of the
//          block, and further blocks when columns are few, take other rows of the same columns.
// Launch:  block THREADS, a power of two from 32; work.groups * work.splits blocks.
// Needs:   an inner kept extent that WIDTH divides.
// Numbers: see folds.cuh.
#include "reduce/reduction.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
reduce_columns(const Operands operands, const Walk<KEPT_RANK, SLOTS> kept, const Walk<FOLDED_RANK, SLOTS> folded,
               const WorkSplit work, State* const partials, const u64 first_block) {
    const u32 lanes = work.lanes, across = THREADS / lanes, lane = threadIdx.x / across;
    const u64 block = first_block + blockIdx.x, split = block / work.groups;
    const u64 pack = (block - split * work.groups) * across + threadIdx.x % across;
    const Offsets<SLOTS> start = kept.at(pack * WIDTH), step = kept.inner_stride();

    State states[WIDTH];
#pragma unroll
    for (State& state : states) state = Fold::identity();

    if (pack < work.outputs) {
#pragma unroll 1
        for (u64 first = split * lanes * UNROLL + lane; first < work.length; first += work.splits * lanes * UNROLL) {
            Inputs<WIDTH> inputs[UNROLL];
            i64 index[UNROLL];
#pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                if (first + u * lanes < work.length) {
                    const Offsets<SLOTS> at = folded.at(first + u * lanes);
                    inputs[u].fetch(operands, start.plus(at), step);
                    index[u] = at.of[OWN_SLOT];
                }
            }
#pragma unroll
            for (int i = 0; i < WIDTH; i++) {
                Fold::add(states[i], [&](auto visit) {
#pragma unroll
                    for (int u = 0; u < UNROLL; u++) {
                        if (u > 0 && first + u * lanes >= work.length) return;
                        visit(inputs[u].evaluate(operands, i), index[u]);
                    }
                });
            }
        }
    }

#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        const State state = join<Fold, THREADS>(states[i], across, THREADS);
        if (pack < work.outputs && lane == 0) {
            store_state(operands, work, partials, start.of[OWN_SLOT] + i * step.of[OWN_SLOT], split, state);
        }
    }
}

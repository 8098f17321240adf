// reduce_columns: folds a formula along axes that are far apart in memory.
// Idea:    neighbouring threads own neighbouring packs of WIDTH columns, so a warp reads along a row. The rest of the
//          block, and further blocks when columns are few, take other rows of the same columns.
// Launch:  block THREADS, a power of two from 32; deal.groups * deal.splits blocks.
// Needs:   an inner kept extent that WIDTH divides.
// Numbers: see folds.cuh.
#include "reduce/reduction.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
reduce_columns(const Operands operands, const Walk<KEPT_RANK, SLOTS> kept, const Walk<FOLDED_RANK, SLOTS> folded,
               const Deal deal, State* const partials, const u64 first_block) {
    const u32 lanes = deal.lanes, across = THREADS / lanes, lane = threadIdx.x / across;
    const u64 block = first_block + blockIdx.x, split = block / deal.groups;
    const u64 pack = (block - split * deal.groups) * across + threadIdx.x % across;
    const Offsets<SLOTS> start = kept.at(pack * WIDTH), step = kept.inner_stride();

    State states[WIDTH];
#pragma unroll
    for (State& state : states) state = Fold::identity();

    if (pack < deal.outputs) {
#pragma unroll 1
        for (u64 first = split * lanes * UNROLL + lane; first < deal.length; first += deal.splits * lanes * UNROLL) {
            Inputs<WIDTH> inputs[UNROLL];
            i64 index[UNROLL];
#pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                if (first + u * lanes < deal.length) {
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
                        if (u > 0 && first + u * lanes >= deal.length) return;
                        visit(inputs[u].evaluate(operands, i), index[u]);
                    }
                });
            }
        }
    }

#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        const State state = join<Fold, THREADS>(states[i], across, THREADS);
        if (pack < deal.outputs && lane == 0) {
            deliver(operands, deal, partials, start.of[OWN_SLOT] + i * step.of[OWN_SLOT], split, state);
        }
    }
}

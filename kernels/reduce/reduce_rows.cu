// reduce_rows: folds a formula along axes that are close together in memory.
// Idea:    neighbouring threads share a row: one for a short row, a warp or a block for a longer one, and many blocks
//          when rows are few. Each keeps UNROLL packs of WIDTH elements in flight.
// Launch:  block THREADS, a power of two from 32; work.groups * work.splits blocks.
// Needs:   an inner folded extent that WIDTH divides, unless FOLDED_RANK is 1. If RAGGED, it is 1, and the slot
//          LEAD is the only one that is read in packs.
// Numbers: see folds.cuh.
#include "reduce/reduction.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
reduce_rows(const Operands operands, const Walk<KEPT_RANK, SLOTS> kept, const Walk<FOLDED_RANK, SLOTS> folded,
            const WorkSplit work, State* const partials, const u64 first_block) {
    const u32 lanes = work.lanes, lane = threadIdx.x % lanes;
    const u64 block = first_block + blockIdx.x, split = block / work.groups;
    const u64 row = (block - split * work.groups) * (THREADS / lanes) + threadIdx.x / lanes;
    const Offsets<SLOTS> start = kept.at(row), step = folded.inner_stride();

    // In a RAGGED fold the packs start at the first aligned element of each row.
    u64 head = 0, packs = work.length;
    if constexpr (RAGGED) {
        head = -(operands.base[LEAD] / LEAD_BYTES + start.of[LEAD]) & (WIDTH - 1);
        packs = (folded.extent[0] - head) / WIDTH;
    }

    State state = Fold::identity();
    if (row < work.outputs) {
#pragma unroll 1
        for (u64 first = split * lanes * UNROLL + lane; first < packs; first += work.splits * lanes * UNROLL) {
            Inputs<WIDTH> inputs[UNROLL];
            i64 index[UNROLL];
#pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                if (first + u * lanes < packs) {
                    const Offsets<SLOTS> at = folded.at(head + (first + u * lanes) * WIDTH);
                    inputs[u].fetch(operands, start.plus(at), step);
                    index[u] = at.of[OWN_SLOT];
                }
            }
            Fold::add(state, [&](auto visit) {
#pragma unroll
                for (int u = 0; u < UNROLL; u++) {
                    if (u > 0 && first + u * lanes >= packs) return;
#pragma unroll
                    for (int i = 0; i < WIDTH; i++) {
                        visit(inputs[u].evaluate(operands, i), index[u] + i * step.of[OWN_SLOT]);
                    }
                }
            });
        }

        // The elements outside whole packs.
        if (FOLDED_RANK == 1 && WIDTH > 1 && split == 0) {
#pragma unroll 1
            for (u64 odd = lane; odd < folded.extent[0] - packs * WIDTH; odd += lanes) {
                const Offsets<SLOTS> at = folded.at(odd < head ? odd : odd + packs * WIDTH);
                Inputs<1> input;
                input.fetch(operands, start.plus(at), step);
                Fold::add(state, [&](auto visit) { visit(input.evaluate(operands, 0), at.of[OWN_SLOT]); });
            }
        }
    }

    state = join<Fold, THREADS>(state, 1, lanes);
    if (row < work.outputs && lane == 0) store_state(operands, work, partials, start.of[OWN_SLOT], split, state);
}

// What reduce_rows and reduce_columns share. The kernel's own slot walks the output over the kept axes, and the index
// that argmax reports over the folded ones, so either set of axes may be walked in the order that suits memory.
#pragma once
#include "common/fused.cuh"
#include "reduce/folds.cuh"
#include "reduce/join.cuh"

using Fold = FOLD<Result>;
using State = Fold::State;
static_assert(sizeof(State) <= STATE_BYTES, "ReduceKernel.java sizes the workspace by STATE_BYTES");

// How the work is divided; ReduceShape.java fills it in. Block b serves group b % groups, and split b / groups.
struct WorkSplit {
    u64 outputs;  // in packs, for reduce_columns
    u64 length;   // in packs, for reduce_rows
    u64 lanes;    // threads of a block that share an output; a power of two
    u64 groups;   // blocks that cover the outputs once
    u64 splits;   // blocks that share an output; if more than one, reduce_partials finishes
    f64 divisor;  // see Reduce.java
};

DEVICE void store_state(const Operands& operands, const WorkSplit& work, State* partials, i64 output, u64 split,
                        State state) {
    if (work.splits == 1) operands.pointer<OUTPUT>(OWN_SLOT)[output] = cast<OUTPUT>(Fold::finish(state, work.divisor));
    else partials[output * work.splits + split] = state;
}

// reduce_partials: finishes a reduction in which several blocks shared each output.
// Idea:    a second launch in place of atomics, whose order would change a float sum from run to run.
// Launch:  block THREADS; `lanes` threads for each output, a power of two.
// Needs:   partials[output][split], as reduce_rows and reduce_columns leave them.
#include "reduce/folds.cuh"
#include "reduce/join.cuh"
#include "variant.cuh"

using Fold = FOLD<ELEMENT>;

extern "C" __global__ void __launch_bounds__(THREADS)
reduce_partials(const Fold::State* __restrict__ partials, OUTPUT* __restrict__ results, const u64 outputs,
                const u64 splits, const u32 lanes, const f64 divisor) {
    const u64 output = u64(blockIdx.x) * (THREADS / lanes) + threadIdx.x / lanes;
    const u32 lane = threadIdx.x % lanes;

    Fold::State state = Fold::identity();
    if (output < outputs) {
#pragma unroll 4
        for (u64 split = lane; split < splits; split += lanes) {
            state = Fold::combine(state, partials[output * splits + split]);
        }
    }
    state = join<Fold, THREADS>(state, 1, lanes);
    if (output < outputs && lane == 0) results[output] = cast<OUTPUT>(Fold::finish(state, divisor));
}

// balance_shifts: picks for each position along k the power of two that evens out a's peak there and b's.
// Idea:    multiplying a column of a by 2^shift and the same row of b by 2^-shift changes no term of the product, but
//          narrows the range within lines where the two operands are scaled inversely.
// Launch:  one block of 1024.
// Needs:   balance_peaks on both operands. Each operand's shifts take the place of its peaks.
// Numbers: `spread` gets the distance between the least and the greatest shift. A small one would change little.
#include "split/records.cuh"

using namespace split;

constexpr int MAX_SHIFT = 126;

extern "C" __global__ void __launch_bounds__(1024) balance_shifts(
    int* a_shifts, int* b_shifts, int k, int* spread) {
    __shared__ int least[32], greatest[32];
    int low = MAX_SHIFT, high = -MAX_SHIFT;
    for (int p = threadIdx.x; p < k; p += blockDim.x) {
        const int shift = max(-MAX_SHIFT, min((exponent(b_shifts[p]) - exponent(a_shifts[p])) / 2, MAX_SHIFT));
        a_shifts[p] = shift;
        b_shifts[p] = -shift;
        low = min(low, shift);
        high = max(high, shift);
    }
    low = __reduce_min_sync(~0u, low);
    high = __reduce_max_sync(~0u, high);
    if (threadIdx.x % 32 == 0) {
        least[threadIdx.x / 32] = low;
        greatest[threadIdx.x / 32] = high;
    }
    __syncthreads();
    if (threadIdx.x >= 32) return;
    const int distance = __reduce_max_sync(~0u, greatest[threadIdx.x]) - __reduce_min_sync(~0u, least[threadIdx.x]);
    if (threadIdx.x == 0) *spread = distance;
}

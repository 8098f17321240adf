// f16_peaks: finds the largest finite magnitude in each line of an operand whose lines lie side by side (line_stride = 1).
// Idea:    a warp reads across 32 lines; a block covers 128 of k, and an atomic maximum joins the blocks.
// Launch:  block (32, 8); grid matrices * ceil(lines / 32) * ceil(k / 128).
// Needs:   the records zeroed.
// Variant: with BALANCE, the value at each position p counts as multiplied by 2^shifts[p].
#include "split/f16.cuh"
#include "variant.cuh"

using namespace split;

constexpr int WARPS = 8;
constexpr int DEPTH = 128;

extern "C" __global__ void __launch_bounds__(32 * WARPS) f16_peaks(
    const float* values, long long matrix_stride, long long k_stride, int matrices, int lines, int k,
    const int* shifts, Records* records) {
    const Operand<float> operand{values, matrix_stride, 1, k_stride, matrices, lines, k};
    const unsigned strips = ceil_div(lines, 32), layers = ceil_div(k, DEPTH);
    const int matrix = blockIdx.x / strips / layers, line = blockIdx.x % strips * 32 + threadIdx.x;
    const int first = blockIdx.x / strips % layers * DEPTH + threadIdx.y;

    unsigned peak = 0;
    const float* start = operand.line_start(matrix, line) + first * k_stride;
#pragma unroll
    for (int p = 0; p < DEPTH; p += WARPS) {
        const float x = line < lines && first + p < k ? __ldg(start + p * k_stride) : 0;
        peak = max(peak, halves::peak_bits<BALANCE>(x, shifts, min(first + p, k - 1)));
    }

    __shared__ unsigned peaks[WARPS][32];
    peaks[threadIdx.y][threadIdx.x] = peak;
    __syncthreads();
    if (threadIdx.y > 0 || line >= lines) return;
    for (int warp = 1; warp < WARPS; warp++) peak = max(peak, peaks[warp][threadIdx.x]);
    atomicMax(&records->lines()[line_index(matrix, line, lines)].peak, peak);
}

// f16_split_contiguous: scales and splits an operand whose lines are contiguous (k_stride = 1) into float16 panels.
// Idea:    the threads that find a line's peak split it at once, while it is still in cache: memory is read once.
// Launch:  block (X, Y), X a multiple of 32, X * Y <= 1024: X threads a line; grid ceil(matrices * lines / Y).
// Needs:   the records zeroed.
// Variant: with BALANCE, the value at each position p is multiplied by 2^shifts[p].
#include "split/f16.cuh"
#include "variant.cuh"

using namespace split;

constexpr int LOADS = 16;  // that a thread has in flight

extern "C" __global__ void __launch_bounds__(1024) f16_split_contiguous(
    const float* values, long long matrix_stride, long long line_stride, int matrices, int lines, int k,
    const int* shifts, Records* records, char* panels, unsigned list_capacity) {
    const Operand<float> operand{values, matrix_stride, line_stride, 1, matrices, lines, k};
    const int index = blockIdx.x * blockDim.y + threadIdx.y, matrix = index / lines, line = index % lines;
    const int warps = blockDim.x / 32, lane = threadIdx.x % 32;

    unsigned peak = 0;
    if (matrix < matrices) {
        for (int first = threadIdx.x / 32 * 32 * LOADS + lane; first < k; first += blockDim.x * LOADS) {
            const float* start = operand.line_start(matrix, line) + first;
#pragma unroll
            for (int p = 0; p < 32 * LOADS; p += 32) {
                const float x = p < k - first ? __ldg(start + p) : 0;
                peak = max(peak, halves::peak_bits<BALANCE>(x, shifts, min(first + p, k - 1)));
            }
        }
    }
    __shared__ unsigned warp_peaks[32];
    peak = __reduce_max_sync(~0u, peak);
    if (lane == 0) warp_peaks[threadIdx.y * warps + threadIdx.x / 32] = peak;
    __syncthreads();
    peak = __reduce_max_sync(~0u, lane < warps ? warp_peaks[threadIdx.y * warps + lane] : 0);
    if (matrix >= matrices) return;

    const halves::Splitter<BALANCE> splitter{operand, shifts, panels, records, list_capacity};
    halves::Tally tally;
    const int chunk = threadIdx.x % CHUNKS, step = blockDim.x / CHUNKS * halves::DEPTH;
    for (int k_block = threadIdx.x / CHUNKS * halves::DEPTH; k_block * halves::K_BLOCK < k; k_block += step) {
        splitter.split_chunks({matrix, line, k_block, chunk}, peak, tally);
    }
    tally.join_lanes(1);
    if (lane == 0) tally.add_to(splitter.record(matrix, line));
    if (threadIdx.x == 0) splitter.record(matrix, line).peak = peak;
}

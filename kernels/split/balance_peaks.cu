// balance_peaks: finds an operand's largest finite magnitude at each position along k, over all its lines and matrices.
// Idea:    a block joins the 32 lines of its patch in shared memory, and an atomic maximum joins the blocks.
// Launch:  block 256; grid matrices * ceil(lines / 32) * ceil(k / 128).
// Needs:   the peaks zeroed.
#include "split/f16.cuh"

using namespace split;
using halves::CHUNK_VALUES;
using halves::DEPTH;

constexpr int PATCH_DEPTH = DEPTH * halves::K_BLOCK;

extern "C" __global__ void __launch_bounds__(PATCH_THREADS) balance_peaks(
    const float* values, long long matrix_stride, long long line_stride, long long k_stride, int matrices, int lines,
    int k, unsigned* peaks) {
    const Operand<float> operand{values, matrix_stride, line_stride, k_stride, matrices, lines, k};
    const Place at = place_in_patch(blockIdx.x, lines, ceil_div(k, halves::K_BLOCK), DEPTH, k_stride == 1);
    float x[DEPTH][CHUNK_VALUES] = {};
    if (at.line < lines) operand.read_chunks(at, x);

    __shared__ unsigned patch[PATCH_LINES][PATCH_DEPTH + 4];  // the padding spreads a warp's lines over the banks
#pragma unroll
    for (int i = 0; i < DEPTH * CHUNK_VALUES; i++) {
        patch[at.line % PATCH_LINES][i * CHUNKS + at.chunk] = finite_bits(x[i / CHUNK_VALUES][i % CHUNK_VALUES]);
    }
    __syncthreads();

    const int position = at.k_block * halves::K_BLOCK + threadIdx.x;
    if (threadIdx.x >= PATCH_DEPTH || position >= k) return;
    unsigned peak = 0;
    for (int line = 0; line < PATCH_LINES; line++) peak = max(peak, patch[line][threadIdx.x]);
    atomicMax(peaks + position, peak);
}

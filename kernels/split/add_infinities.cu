// add_infinities: adds to out the terms that hold one of an operand's infinities, which were split as 0.
// Idea:    an infinity touches one row or column of out, and meets one value of each line of the other operand.
// Launch:  any block and grid: x shares out the infinities, y and the threads the elements that each touches.
// Needs:   the product has run. A broadcast operand has one matrix, and a matrix stride of 0. `line_step` and
//          `other_step` are the distances in out between this operand's lines, and between the other's.
// Numbers: each term is an infinity or NaN, so the order of the additions changes nothing, and neither does a repeat.
#include "split/records.cuh"

using namespace split;

extern "C" __global__ void add_infinities(
    const float* values, long long matrix_stride, long long line_stride, long long k_stride, int matrices, int lines,
    Records* records,
    const float* other_values, long long other_matrix_stride, long long other_line_stride, long long other_k_stride,
    int other_lines, float* out, int out_matrices, int line_step, int other_step, float alpha) {
    const long long touched = static_cast<long long>(matrices == 1 ? out_matrices : 1) * other_lines;
    for (unsigned entry = blockIdx.x; entry < records->infinities; entry += gridDim.x) {
        const Infinity at = records->list(matrices, lines)[entry];
        const float infinity = alpha * values[at.matrix * matrix_stride + at.line * line_stride + at.position * k_stride];
        for (long long i = blockIdx.y * blockDim.x + threadIdx.x; i < touched; i += gridDim.y * blockDim.x) {
            const long long matrix = at.matrix + i / other_lines, line = i % other_lines;
            const float met =
                other_values[matrix * other_matrix_stride + line * other_line_stride + at.position * other_k_stride];
            atomicAdd(out + matrix * lines * other_lines + static_cast<long long>(at.line) * line_step + line * other_step,
                      infinity * met);
        }
    }
}

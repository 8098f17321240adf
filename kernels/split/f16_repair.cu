// f16_repair: adds to out the terms of the elements that failed split_f16's underflow test, if they are few.
// Idea:    a block works out one element at a time, from a and b themselves. Where the contiguous operand has a zero,
//          the other's value is not fetched.
// Launch:  block a multiple of 32; any grid.
// Needs:   split_f16 has run. A broadcast operand has a matrix stride of 0. If the list overflowed, it does nothing.
// Numbers: the terms are summed in float64 in a fixed order and rounded once, so the bits repeat.
#include "split/block_sum.cuh"

constexpr int LOADS = 8;  // that a thread has in flight

struct Strided {
    const float* first;
    long long stride;
};

extern "C" __global__ void __launch_bounds__(THREADS) f16_repair(
    const float* a_values, long long a_matrix_stride, long long a_line_stride, long long a_k_stride,
    const float* b_values, long long b_matrix_stride, long long b_line_stride, long long b_k_stride,
    float* out, int m, int n, int k, float alpha,
    const unsigned* failure_count, const long long* failure_list, unsigned list_capacity) {
    const unsigned count = *failure_count;
    if (count > list_capacity) return;
    for (unsigned entry = blockIdx.x; entry < count; entry += gridDim.x) {
        const long long element = failure_list[entry], matrix = element / n / m;
        const Strided row{a_values + matrix * a_matrix_stride + element / n % m * a_line_stride, a_k_stride};
        const Strided column{b_values + matrix * b_matrix_stride + element % n * b_line_stride, b_k_stride};
        const Strided near = a_k_stride == 1 ? row : column, far = a_k_stride == 1 ? column : row;

        double sum = 0;
        for (int first = threadIdx.x; first < k; first += LOADS * blockDim.x) {
            float x[LOADS], y[LOADS];
#pragma unroll
            for (int i = 0, p = first; i < LOADS; i++, p += blockDim.x) x[i] = p < k ? __ldg(near.first + p * near.stride) : 0;
#pragma unroll
            for (int i = 0, p = first; i < LOADS; i++, p += blockDim.x) y[i] = x[i] != 0 ? __ldg(far.first + p * far.stride) : 0;
#pragma unroll
            for (int i = 0; i < LOADS; i++) sum += static_cast<double>(x[i]) * y[i];
        }
        sum = split::block_sum(sum);
        if (threadIdx.x == 0) out[element] += alpha * sum;
    }
}

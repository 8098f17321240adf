// Multiplies matrices of 32-bit integers, c = a b, where a is m x k and b is k x n.
// Launch: a thread for each element of c, with x along its n columns and y along its m rows.
#include <stdint.h>

__global__ void int_product(const int32_t* a, const int32_t* b, int32_t* c, int m, int n, int k) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;

    // Unsigned arithmetic wraps around, as NumPy's int32 does. A signed overflow is undefined in C++.
    uint32_t sum = 0;
    for (int i = 0; i < k; i++) {
        sum += (uint32_t)a[row * k + i] * (uint32_t)b[i * n + col];
    }
    c[row * n + col] = (int32_t)sum;
}

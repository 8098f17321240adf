// Multiplies matrices of floats, c = a b, where a is m x k and b is k x n.
// Each thread reads a whole row of a and a whole column of b from global memory.
// Launch: a thread for each element of c, with x along its n columns and y along its m rows.
__global__ void naive_product(const float* a, const float* b, float* c, int m, int n, int k) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;

    float sum = 0;
    for (int i = 0; i < k; i++) {
        sum += a[row * k + i] * b[i * n + col];
    }
    c[row * n + col] = sum;
}

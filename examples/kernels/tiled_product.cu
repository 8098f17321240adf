// Multiplies matrices of floats, c = a b, where a is m x k and b is k x n.
// A block copies a tile of a and a tile of b to shared memory, where it uses each number TILE times.
// Launch: an instance such as tiled_product<16>, in blocks of TILE x TILE threads that cover c,
// with x along its n columns and y along its m rows.
#include <assert.h>

template <int TILE>
__global__ void tiled_product(const float* a, const float* b, float* c, int m, int n, int k) {
    assert(blockDim.x == TILE && blockDim.y == TILE);
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y;
    int col = blockIdx.x * TILE + x;

    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        // A thread beyond the edge of c must not return, since the others need what it loads.
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0;
        __syncthreads();  // The tiles are whole before anyone reads them.

        for (int i = 0; i < TILE; i++) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        __syncthreads();  // Everyone has read the tiles before they are replaced.
    }
    if (row < m && col < n) {
        c[row * n + col] = sum;
    }
}

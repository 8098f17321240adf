// Adds two vectors of n floats, c = a + b, with one thread for each element.
// Launch: at least n threads, in blocks of any size.
__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {  // The last block may reach past the end.
        c[i] = a[i] + b[i];
    }
}

// Adds up n floats into total, which starts as zero. Each block sums its share as a tree.
// This kernel has a race, so its answer is sometimes wrong. Find it with check=racecheck.
// Launch: at least n threads, in blocks of 256.
#define THREADS 256

__global__ void racy_sum(const float* x, float* total, int n) {
    __shared__ float partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? x[i] : 0;
    __syncthreads();

    for (int stride = THREADS / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
    }
    if (t == 0) {
        atomicAdd(total, partial[0]);
    }
}

// The sum of one value from each thread of a block, in a fixed order.
#pragma once

namespace split {

// Every thread calls this, and thread 0 gets the sum. The block is whole warps.
template <class T>
__device__ inline T block_sum(T value) {
    __shared__ T warp_sums[32];
    for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    __syncthreads();  // the call before has read its sums
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < blockDim.x / 32; warp++) value += warp_sums[warp];
    }
    return value;
}

}  // namespace split

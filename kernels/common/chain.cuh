// For kernels in which a block waits for what earlier blocks of the same launch publish.
#pragma once
#include "common/types.cuh"

// The block's number in the order in which blocks start, from a counter that starts as 0. CUDA starts blocks in any
// order, so a block that waited for a lower blockIdx might wait for good. Every thread of the block must call it, once.
DEVICE u32 take_ticket(u32* counter) {
    __shared__ u32 ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(counter, 1);
    __syncthreads();
    return ticket;
}

// These accesses are atomic, but order no others. So a word must hold both a value and a flag that says it is there.
DEVICE void publish(u64* address, u64 word) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
}

DEVICE u64 load_published(const u64* address) {
    u64 word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
    return word;
}

// Kernels that fail on purpose. Each ends by itself.
#include <assert.h>

__global__ void write_at(int* x, long long at) {
    x[at] = 7;
}

__global__ void require_even(int n) {
    assert(n % 2 == 0);
}

__global__ void spin(unsigned long long nanoseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do {
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    } while (now - start < nanoseconds);
}

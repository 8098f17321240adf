// Kernels for the tests of workers. NVRTC compiles them, and kernels.c does what they would do.
#include <assert.h>
#include <stdio.h>

__global__ void add_to(int* x, int amount, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) printf("adding %d\n", amount);
    if (i < n) x[i] += amount;
}
__global__ void expect_below(long long x, int limit) {
    printf("checking %lld\n", x);
    assert(x < limit);
}
__global__ void write_at(signed char* from, signed char* to, int index) { to[index] = from[index]; }
__global__ void peek(int* x, int index) { x[0] = x[index]; }
__global__ void scalars(signed char a, long long b, float c, double d) { printf("%d %lld %g %g\n", a, b, c, d); }
__global__ void bad_address() { *(volatile int*)8 = 1; }
__global__ void spin(int millis) {
    for (int i = 0; i < millis; i++) __nanosleep(1000000);
}
__global__ void flood(int lines) {
    for (int line = 0; line < lines; line++) printf("line %d\n", line);
}

__device__ void print_shape() {
    unsigned cluster[3], shared;
    asm("mov.u32 %0, %%cluster_nctaid.x;" : "=r"(cluster[0]));
    asm("mov.u32 %0, %%cluster_nctaid.y;" : "=r"(cluster[1]));
    asm("mov.u32 %0, %%cluster_nctaid.z;" : "=r"(cluster[2]));
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
    if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z == 0) {
        printf("%u %u %u, %u %u %u, %u %u %u, %u\n", gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z,
               cluster[0], cluster[1], cluster[2], shared);
    }
}
__global__ void describe() { print_shape(); }
__global__ void __launch_bounds__(256) many_registers() { print_shape(); }
__global__ void __cluster_dims__(2, 1, 1) in_pairs() { print_shape(); }
template <int BYTES>
__global__ void large_stack(int index) {
    volatile char local[BYTES];
    local[index] = 1;
    if (local[threadIdx.x] != 2) print_shape();
}

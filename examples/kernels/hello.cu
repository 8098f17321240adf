// Every thread says who it is. The lines come in no fixed order.
// Launch: any small grid and block, such as 2 blocks of 4 threads.
#include <stdio.h>

__global__ void hello() {
    printf("Hello from thread %u of block %u\n", threadIdx.x, blockIdx.x);
}

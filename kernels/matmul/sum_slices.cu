// sum_slices: finishes a product that was cut along k.
// Idea:    a second launch in place of atomics, whose order would change a float sum from run to run. Where the slices
//          are many, SHARERS threads divide an element's among them, so that fewer reads wait one behind another.
// Launch:  block THREADS; SHARERS threads for each element of c.
#include "matmul/product.cuh"

constexpr int ELEMENTS = THREADS / SHARERS; // of a block

extern "C" __global__ void __launch_bounds__(THREADS) sum_slices(const Product product) {
    __shared__ Accumulator shares[SHARERS][ELEMENTS];
    const int sharer = threadIdx.x / ELEMENTS, place = threadIdx.x % ELEMENTS;
    const i64 elements = product.batch * product.m * product.n;
    const i64 element = i64(blockIdx.x) * ELEMENTS + place;
    const i64 slices = element < elements ? product.slices : 0;

    Accumulator sum = 0;
#pragma unroll 8
    for (i64 slice = sharer; slice < slices; slice += SHARERS) sum += product.partials[slice * elements + element];
    shares[sharer][place] = sum;
    __syncthreads();

    if (sharer > 0 || element >= elements) return;
    for (int other = 1; other < SHARERS; other++) sum += shares[other][place];
    product.finish(element, sum);
}

// sum_slices: finishes a product that was cut along k.
// Idea:    a second launch in place of atomics, whose order would change a float sum from run to run. Where the slices
//          are many, several threads share those of an element, so that fewer reads wait one behind another.
// Launch:  block THREADS; THREADS_PER_ELEMENT threads for each element of c.
#include "matmul/product.cuh"

constexpr int ELEMENTS = THREADS / THREADS_PER_ELEMENT; // of a block

extern "C" __global__ void __launch_bounds__(THREADS) sum_slices(const Product product) {
    __shared__ Accumulator shares[THREADS_PER_ELEMENT][ELEMENTS];
    const int member = threadIdx.x / ELEMENTS, place = threadIdx.x % ELEMENTS;
    const i64 elements = product.batch * product.m * product.n;
    const i64 element = i64(blockIdx.x) * ELEMENTS + place;
    const i64 slices = element < elements ? product.slices : 0;

    Accumulator sum = 0;
#pragma unroll 8
    for (i64 slice = member; slice < slices; slice += THREADS_PER_ELEMENT) {
        sum += product.partials[slice * elements + element];
    }
    shares[member][place] = sum;
    __syncthreads();

    if (member > 0 || element >= elements) return;
    for (int other = 1; other < THREADS_PER_ELEMENT; other++) sum += shares[other][place];
    product.finish(element, sum);
}

// naive: c = alpha * a @ b + beta * c.
// Idea:    one thread for each element of c, which reads its row of a and its column of b from global memory.
// Launch:  block THREADS, of any size; one thread for each element of each slice.
// Numbers: see product.cuh.
#include "matmul/product.cuh"

extern "C" __global__ void __launch_bounds__(THREADS) naive(const Product product, const u64 first_block) {
    const Part part = product.part((first_block + blockIdx.x) * THREADS + threadIdx.x, 1);
    if (part.slice >= product.slices) return;

    const IN* const row = product.a.at(part.matrix, part.row, part.start);
    const IN* const column = product.b.at(part.matrix, part.column, part.start);
    Accumulator sum = 0;
    for (int depth = 0; depth < part.depth; depth++) {
        sum = multiply_add(read(row + product.a.offset(0, depth)), read(column + product.b.offset(0, depth)), sum);
    }
    product.store_sum(part, 0, 0, sum);
}

// tiled: c = alpha * a @ b + beta * c.
// Idea:    a block owns a SIDE x SIDE square of c and passes squares of a and b through shared memory, so it reads
//          each element from global memory once where naive reads it SIDE times.
// Launch:  block THREADS = SIDE * SIDE; one block for each square of each slice.
// Numbers: see product.cuh.
#include "matmul/product.cuh"

static_assert(THREADS == SIDE * SIDE);

// Rows stay aligned to 16 bytes, so a thread can read several depths of a at once, yet start in different banks.
constexpr int PITCH = SIDE + 16 / sizeof(Accumulator);

// The element of each of an operand's squares that this thread fetches. Neighbouring threads take neighbours in memory.
template <class F> struct Fetcher {
    const int line = F::along_k ? threadIdx.x / SIDE : threadIdx.x % SIDE;
    const int depth = F::along_k ? threadIdx.x % SIDE : threadIdx.x / SIDE;
    const IN* next;
    const i64 step;
    const bool inside;

    DEVICE Fetcher(const F& operand, const Part& part, i64 first_line, i64 lines)
        : next(operand.at(part.matrix, first_line + line, part.start + depth)),
          step(operand.offset(0, SIDE)),
          inside(first_line + line < lines) {}

    DEVICE Accumulator fetch(int depth_left) {
        const Accumulator value = inside && depth < depth_left ? read(next) : 0;
        next += step;
        return value;
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) tiled(const Product product, const u64 first_block) {
    __shared__ __align__(16) Accumulator a_tile[SIDE][PITCH], b_tile[SIDE][PITCH];
    const Part part = product.part(first_block + blockIdx.x, SIDE);
    const int row = threadIdx.x / SIDE, column = threadIdx.x % SIDE;
    Fetcher a(product.a, part, part.row, product.m);
    Fetcher b(product.b, part, part.column, product.n);

    Accumulator sum = 0;
    for (int left = part.depth; left > 0; left -= SIDE) {
        a_tile[a.line][a.depth] = a.fetch(left);
        b_tile[b.depth][b.line] = b.fetch(left);
        __syncthreads();
#pragma unroll
        for (int depth = 0; depth < SIDE; depth++) sum = multiply_add(a_tile[row][depth], b_tile[depth][column], sum);
        __syncthreads();
    }
    product.store_sum(part, row, column, sum);
}

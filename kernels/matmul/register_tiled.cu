// register_tiled: c = alpha * a @ b + beta * c.
// Idea:    each thread keeps a PATCH x PATCH patch of c in registers, so 2 * PATCH values from shared memory feed
//          PATCH * PATCH multiply-adds, where tiled gets one from two. The next strips of a and b are on their way
//          from global memory meanwhile. A DEEP product has deeper strips, since it has few blocks to hide that wait.
// Launch:  block 256, as 16 x 16; one block for each SIDE x SIDE square of each slice.
// Numbers: see product.cuh.
#include "matmul/product.cuh"

constexpr int GRID = 16;                      // threads along each side of the square
constexpr int PATCH = SIDE / GRID;
constexpr int RUN = 16 / sizeof(Accumulator); // neighbours that one read of shared memory gives
constexpr int DEPTH = DEEP ? 8 * RUN : 8;     // of a strip
constexpr int SHARE = SIDE * DEPTH / THREADS; // elements of a strip that each thread fetches
static_assert(THREADS == GRID * GRID && PATCH % RUN == 0 && THREADS % SIDE == 0);

// The spare run spreads the depths of one line over the banks.
using Strip = Accumulator[DEPTH][SIDE + RUN];

// A thread's lines come in runs, interleaved with the other threads', so that a warp reads a strip with no conflict.
DEVICE int line_of(int thread, int i) { return (i / RUN * GRID + thread) * RUN + i % RUN; }

// This thread's share of each of an operand's strips. Neighbouring threads take neighbours in memory.
template <class F> struct Fetcher {
    // The block fetches LINES x DEPTHS elements at a time. More than 8 depths of a line would meet in a bank.
    static constexpr int LINES = F::along_k ? THREADS / 8 : SIDE, DEPTHS = THREADS / LINES;
    static DEVICE int line_step(int i) { return i % (SIDE / LINES) * LINES; }
    static DEVICE int depth_step(int i) { return i / (SIDE / LINES) * DEPTHS; }

    const int line = F::along_k ? threadIdx.x / DEPTHS : threadIdx.x % LINES;
    const int depth = F::along_k ? threadIdx.x % DEPTHS : threadIdx.x / LINES;
    const F& operand;
    const IN* next;
    const int lines_left;
    IN held[SHARE];

    DEVICE Fetcher(const F& operand, const Part& part, i64 first_line, i64 lines)
        : operand(operand),
          next(operand.at(part.matrix, first_line + line, part.start + depth)),
          lines_left(min(lines - first_line, i64(SIDE)) - line) {}

    DEVICE void fetch(int depth_left) {
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            const bool inside = line_step(i) < lines_left && depth + depth_step(i) < depth_left;
            held[i] = inside ? next[operand.offset(line_step(i), depth_step(i))] : IN{};
        }
        next += operand.offset(0, DEPTH);
    }

    DEVICE void put(Strip& strip) const {
#pragma unroll
        for (int i = 0; i < SHARE; i++) strip[depth + depth_step(i)][line + line_step(i)] = read(&held[i]);
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, 1) register_tiled(const Product product, const u64 first_block) {
    __shared__ __align__(16) Strip a_strips[2], b_strips[2];
    const Part part = product.part(first_block + blockIdx.x, SIDE);
    const int down = threadIdx.x / GRID, across = threadIdx.x % GRID;
    Fetcher a(product.a, part, part.row, product.m);
    Fetcher b(product.b, part, part.column, product.n);

    Accumulator sums[PATCH][PATCH] = {};
    a.fetch(part.depth);
    b.fetch(part.depth);
    // With two buffers one barrier is enough: whoever refills a buffer has seen every thread finish with it.
    for (int left = part.depth, buffer = 0; left > 0; left -= DEPTH, buffer ^= 1) {
        a.put(a_strips[buffer]);
        b.put(b_strips[buffer]);
        __syncthreads();
        a.fetch(left - DEPTH);
        b.fetch(left - DEPTH);
#pragma unroll
        for (int depth = 0; depth < DEPTH; depth++) {
            Accumulator a_values[PATCH], b_values[PATCH];
#pragma unroll
            for (int i = 0; i < PATCH; i++) {
                a_values[i] = a_strips[buffer][depth][line_of(down, i)];
                b_values[i] = b_strips[buffer][depth][line_of(across, i)];
            }
#pragma unroll
            for (int i = 0; i < PATCH; i++) {
#pragma unroll
                for (int j = 0; j < PATCH; j++) sums[i][j] = multiply_add(a_values[i], b_values[j], sums[i][j]);
            }
        }
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++) {
#pragma unroll
        for (int j = 0; j < PATCH; j++) product.store_sum(part, line_of(down, i), line_of(across, j), sums[i][j]);
    }
}

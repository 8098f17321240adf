// The float32 product of two operands that are each split into a high and a low part, on hopper/main_loop.cuh.
// Idea:    three tensor core products (low high, high low, high high) stand for one float32 product.
// Numbers: tensor cores truncate as they add, so they sum only two slices of k at a time, small products first. Those
//          sums are added with ordinary rounding, in two levels.
#pragma once

#include "hopper/epilogue.cuh"
#include "split/records.cuh"

namespace split {

using namespace hopper;

constexpr int PANEL_BYTES = TILE_LINES * LINE_BYTES;
constexpr int ACCUMULATORS = TILE_LINES / 2;
static_assert(TILE_LINES == TILE_ROWS, "a and b share one layout");

constexpr int SLICES_PER_SUM = 2;  // 4 is 2% faster, with twice the error on positive data
constexpr int K_BLOCKS_PER_SUBTOTAL = 8;
constexpr int PARTS = ACCUMULATORS / PART_ROWS;
static_assert(PARTS <= K_BLOCKS_PER_SUBTOTAL, "a held tile must be stored within one subtotal");

// A Format names the type of the parts as Part, and has three methods:
//   skips(tile)                       says whether a tile is left alone; the blocks of a cluster must agree
//   begin(tile)                       loads what end() will need, so that the products hide the wait
//   end(tile, loaded, total)          turns a tile's sums into the elements of a b
template <class Format>
struct TwoPartProduct {
    using Ring = hopper::Ring<PLANES * PANEL_BYTES, PLANES * PANEL_BYTES>;
    static constexpr int CONSUMER_REGISTERS = 232;

    Format format;
    Panels a;
    Panels b;
    Result<float> result;

    // `total` is idle during a tile's first subtotal, so the tile before stays in it and is stored meanwhile, one part
    // a k-block. Stored at once, by all SMs together, a tile stops the tensor cores for some microseconds.
    float total[ACCUMULATORS];
    Destination destination;

    __device__ void fetch(const Tile& tile, Ring& ring) const {
        if (format.skips(tile)) return;
        ring.fill(a.run(tile.matrix, tile.row, HIGH), b.run(tile.matrix, tile.column, HIGH), a.k_blocks);
    }

    __device__ void multiply(const Tile& tile, Ring& ring) {
        if (uniform(format.skips(tile))) return;
        const int group = warpgroup();
        const auto loaded = format.begin(tile);

#pragma unroll 1
        for (int first = 0; first < a.k_blocks; first += K_BLOCKS_PER_SUBTOTAL) {
            const int end = min(first + K_BLOCKS_PER_SUBTOTAL, a.k_blocks);
            float subtotal[ACCUMULATORS] = {};
#pragma unroll 1
            for (int k_block = first; k_block < end; k_block++) add_k_block(ring, group, k_block, subtotal);
            store_from(end);  // what a short k left over
#pragma unroll
            for (int i = 0; i < ACCUMULATORS; i++) total[i] = first == 0 ? subtotal[i] : total[i] + subtotal[i];
        }

        format.end(tile, loaded, total);
#pragma unroll
        for (int i = 0; i < ACCUMULATORS; i++) total[i] *= result.alpha;
        destination = result.destination(tile, TILE_LINES);
    }

    __device__ void finish() const { store_from(0); }

    // While one warpgroup adds up, the other keeps the tensor cores busy.
    __device__ void add_k_block(Ring& ring, int group, int k_block, float (&subtotal)[ACCUMULATORS]) const {
        const typename Ring::Stage stage = ring.take();
#pragma unroll
        for (int slice = 0; slice < SLICES; slice += SLICES_PER_SUM) {
            float sum[ACCUMULATORS];
            start_sum(sum, stage.a + group * WARPGROUP_ROWS * LINE_BYTES, stage.b, slice);
            if (slice == 0 && k_block < PARTS) result.store(destination, total, k_block);
            await_products<0>();
            fence_operands(sum);
            if (slice + SLICES_PER_SUM == SLICES) Ring::release(stage);
#pragma unroll
            for (int i = 0; i < ACCUMULATORS; i++) subtotal[i] += sum[i];
        }
    }

    __device__ static void start_sum(float (&sum)[ACCUMULATORS], unsigned a, unsigned b, int first_slice) {
        const auto multiply = [&](int a_plane, int b_plane, bool fresh) {
#pragma unroll
            for (int i = 0; i < SLICES_PER_SUM; i++) {
                const int offset = (first_slice + i) * SLICE_BYTES;
                multiply_slice<typename Format::Part>(sum, descriptor(a, a_plane * PANEL_BYTES + offset),
                                                      descriptor(b, b_plane * PANEL_BYTES + offset), !fresh || i > 0);
            }
        };
        begin_products();
        multiply(LOW, HIGH, true);
        multiply(HIGH, LOW, false);
        multiply(HIGH, HIGH, false);
        commit_products();
    }

    __device__ void store_from(int first_part) const {
#pragma unroll 1
        for (int part = first_part; part < PARTS; part++) result.store(destination, total, part);
    }
};

}  // namespace split

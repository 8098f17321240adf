// search_screen: finds the rows of a round that may be among each query's k best, on Hopper's tensor cores.
// Idea:    a tile of 128 rows by TILE_QUERIES queries is multiplied into registers and compared there with the queries'
//          thresholds, so no score is written. The rows' norms are summed from the same stages while the products run.
//          A row that passes is marked, and listed among its query's candidates unless its group is crowded.
// Launch:  block 384; at most one block an SM; shared memory for hopper::Ring, with 16 bytes of barriers a stage.
// Needs:   if ALIGNMENT is 16, `corpus` maps the corpus's bytes in boxes of 128 rows by 128 bytes, swizzled; otherwise the
//          producer's threads copy the rows. `filter_each` unless all queries have one filter.
//          Followed by search_copies, search_rescan and search_refine.
// Numbers: see search/threshold.cuh. A row that holds a NaN has no other score, and is dropped.
#include "hopper/main_loop.cuh"
#include "search/hits.cuh"
#include "search/round.cuh"

using hopper::CHUNKS;
using hopper::LINE_BYTES;
using hopper::TILE_ROWS;
using hopper::WARPGROUP_THREADS;
static_assert(TILE_ROWS == ROUND_TILE_ROWS);
static_assert(CLUSTER == 1, "multicasting the queries in pairs of blocks gains only 1%");

constexpr bool MAPPED = ALIGNMENT == 16;
constexpr int K_BLOCK = LINE_BYTES / sizeof(Element), CHUNK = K_BLOCK / CHUNKS;
constexpr int ROW_BYTES = TILE_ROWS * LINE_BYTES, QUERY_BYTES = TILE_QUERIES * LINE_BYTES;
constexpr int CONSUMER_REGISTERS = 208;
using Stages = hopper::Ring<ROW_BYTES, QUERY_BYTES>;

DEVICE int k_blocks(const Pass& pass) { return hopper::ceil_div(pass.dimension, K_BLOCK); }

// Tiles that share their rows are taken at the same time, so that the corpus is read from memory once.
template <class Visit> DEVICE void for_each_tile(const Pass& pass, const Round& round, Visit visit) {
    const u32 query_tiles = hopper::ceil_div(pass.query_count, TILE_QUERIES), count = round.tiles * query_tiles;
    for (u32 i = blockIdx.x; i < count; i += gridDim.x) visit(i / query_tiles, i % query_tiles);
}

DEVICE void fetch_queries(const Stages::Stage& stage, const Pass& pass, int query_tile, int k_block) {
    const char* panel = pass.panels + (i64(query_tile) * k_blocks(pass) + k_block) * QUERY_BYTES;
    hopper::copy(stage.b, panel, QUERY_BYTES, stage.filled);
}

DEVICE void fetch_mapped(Stages& ring, const Pass& pass, const hopper::TensorMap& corpus, u32 row, int query_tile) {
#pragma unroll 1
    for (int k_block = 0; k_block < k_blocks(pass); k_block++) {
        const Stages::Stage stage = ring.acquire();
        stage.filled.arrive_expecting(ROW_BYTES + QUERY_BYTES);
        hopper::copy_box(stage.a, corpus, k_block * LINE_BYTES, row, stage.filled);
        fetch_queries(stage, pass, query_tile, k_block);
    }
}

DEVICE void fetch_unaligned(Stages& ring, const Pass& pass, u32 row, int query_tile) {
    constexpr int LINES_AT_ONCE = WARPGROUP_THREADS / CHUNKS;
    constexpr int TURNS = ALIGNMENT == 1 ? 2 : TILE_ROWS / LINES_AT_ONCE;  // each load in flight takes a register
    const int line = threadIdx.x % WARPGROUP_THREADS / CHUNKS, chunk = threadIdx.x % CHUNKS;
#pragma unroll 1
    for (int k_block = 0; k_block < k_blocks(pass); k_block++) {
        const Stages::Stage stage = ring.acquire();
#pragma unroll 1
        for (int first = line; first < TILE_ROWS; first += TURNS * LINES_AT_ONCE) {
            uint4 chunks[TURNS];
#pragma unroll
            for (int i = 0; i < TURNS; i++) {
                const Element* from = pass.row(min(row + first + i * LINES_AT_ONCE, u32(pass.rows - 1)));
                chunks[i] = from_bits<uint4>(pass.load<CHUNK>(from, k_block * K_BLOCK + chunk * CHUNK));
            }
#pragma unroll
            for (int i = 0; i < TURNS; i++) {
                const u32 to = stage.a + hopper::chunk_offset(first + i * LINES_AT_ONCE, chunk);
                *static_cast<uint4*>(__cvta_shared_to_generic(to)) = chunks[i];
            }
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        if (threadIdx.x % WARPGROUP_THREADS == 0) {
            stage.filled.arrive_expecting(QUERY_BYTES);
            fetch_queries(stage, pass, query_tile, k_block);
        } else {
            stage.filled.arrive();
        }
    }
}

// The four lanes that hold a row's products each measure a quarter of its line, in chunks that meet in no bank.
DEVICE void measure(RowMeasure (&measures)[2], u32 panel) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const u32 line = hopper::first_row() + i / 2 * 8, chunk = threadIdx.x % CHUNKS ^ i % 2 * 4;
        const void* from = __cvta_shared_to_generic(panel + line * LINE_BYTES + chunk * hopper::CHUNK_BYTES);
        measures[i / 2].add(*static_cast<const uint4*>(from));
    }
}

// Where threads write a stage, each lane that read it arrives itself, so that racecheck sees the reads end at the barrier.
DEVICE void release(const Stages::Stage& used) {
    if constexpr (MAPPED) Stages::release(used);
    else used.emptied.arrive();
}

DEVICE void screen(
    Stages& ring, Hits& hits, const Pass& pass, const Round& round, bool filter_each, u32 tile, int query_tile) {
    const int above = hopper::warpgroup() * hopper::WARPGROUP_ROWS;
    Product products[ACCUMULATORS];
    RowMeasure measures[2];
    Stages::Stage last;
#pragma unroll 1
    for (int k_block = 0; k_block < k_blocks(pass); k_block++) {
        const Stages::Stage stage = ring.take();
        const u32 rows = stage.a + above * LINE_BYTES;
        hopper::begin_products();
#pragma unroll
        for (int at = 0; at < LINE_BYTES; at += hopper::SLICE_BYTES) {
            hopper::multiply_slice<Element>(products, hopper::descriptor(rows, at), hopper::descriptor(stage.b, at),
                                            k_block > 0 || at > 0);
        }
        hopper::commit_products();
        hopper::await_products<1>();
        if (k_block > 0) release(last);
        last = stage;
        measure(measures, rows);
        hits.advance(pass, filter_each);
        __syncwarp();
    }

    while (hits.any()) hits.advance(pass, filter_each);
    const u32 crowded = *static_cast<const volatile u32*>(pass.crowded + query_tile);
    const u32 within = above + hopper::first_row(), row = round.first_row(tile) + within;
    const u32 checked = row + threadIdx.x % 2 * 8;  // neighbours hold the same two rows, and look up one each
    const bool kept = checked < pass.rows && (filter_each || pass.queries[0].filter.keeps(checked));
    bool live[2];
#pragma unroll
    for (int i = 0; i < 2; i++) {
        measures[i].add_lanes();
        live[i] = __shfl_sync(~0u, kept, i, 2) && !measures[i].has_nan();
    }
    hopper::await_products<0>();
    hopper::fence_operands(products);
    release(last);
    hits.find(pass, products, row, query_tile * TILE_QUERIES + hopper::first_column(), measures, live);
    hits.mark(marks_of(pass, round, query_tile) + tile * TILE_ROWS + within, crowded);
}

extern "C" __global__ void __launch_bounds__(hopper::BLOCK_THREADS, 1) search_screen(
    const __grid_constant__ hopper::TensorMap corpus, const Pass pass, const Round round, const int filter_each) {
    extern __shared__ char shared[];
    Stages ring(shared);
    if (threadIdx.x == 0) ring.init(MAPPED ? 1 : WARPGROUP_THREADS, MAPPED ? 1 : 32);
    __syncthreads();

    if (hopper::warpgroup() == hopper::CONSUMERS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(hopper::REGISTERS - 2 * CONSUMER_REGISTERS));
        if (!MAPPED || threadIdx.x % WARPGROUP_THREADS == 0) {
            for_each_tile(pass, round, [&](u32 tile, int query_tile) {
                const u32 row = round.first_row(tile);
                if constexpr (MAPPED) fetch_mapped(ring, pass, corpus, row, query_tile);
                else fetch_unaligned(ring, pass, row, query_tile);
            });
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS));
        Hits hits;
        for_each_tile(pass, round, [&](u32 tile, int query_tile) {
            screen(ring, hits, pass, round, filter_each, tile, query_tile);
        });
        while (hits.advance(pass, filter_each)) {}
    }
}

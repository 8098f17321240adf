// search_copies: unmarks each row that has k exact copies at lower indices. Copies score alike for every query and ties
// go to the lower index, so no query can find it.
// Idea:    a warp hashes each row that a crowded group has marked. An entry of the table holds the first row that came
//          with its hash, and k slots. Each copy of that row has a slot by its index, and a slot keeps its lowest copy.
//          So a copy that is above all k slots has k copies below it. The table lasts for the whole pass.
// Launch:  block THREADS; any grid.
// Needs:   one filter for all queries, since a copy counts only if it can be found. `k` is the largest of the pass.
// Numbers: which rows stay marked depends on timing, and the answer does not.
#include "search/marks.cuh"

constexpr int CHUNK = 16 / sizeof(Element);
constexpr u32 GOLDEN_RATIO = 0x9E3779B1;

DEVICE u32 lane() { return threadIdx.x % 32; }

DEVICE Pack<u32, 4> words_at(const Pass& pass, u32 row, i64 first) {
    return from_bits<Pack<u32, 4>>(pass.load<CHUNK>(pass.row(row), first));
}

DEVICE u32 hash_of(const Pass& pass, u32 row) {
    u32 hash = lane();
#pragma unroll 4
    for (i64 first = lane() * CHUNK; first < pass.dimension; first += 32 * CHUNK) {
        const Pack<u32, 4> words = words_at(pass, row, first);
#pragma unroll
        for (const u32 word : words.at) {
            hash = (hash ^ word) * GOLDEN_RATIO;
            hash ^= hash >> 15;
        }
    }
    return __reduce_add_sync(~0u, hash * (2 * lane() + 1));
}

DEVICE bool are_copies(const Pass& pass, u32 row, u32 other) {
    u32 differences = 0;
#pragma unroll 2
    for (i64 first = lane() * CHUNK; first < pass.dimension; first += 32 * CHUNK) {
        const Pack<u32, 4> a = words_at(pass, row, first), b = words_at(pass, other, first);
#pragma unroll
        for (int i = 0; i < 4; i++) differences |= a.at[i] ^ b.at[i];
    }
    return __all_sync(~0u, differences == 0);
}

// A warp's view of the table. Rows are stored inverted, so that a word of 0 is above every row. The warp remembers the
// last entry that it read, or every warp would queue for the same line of L2.
class CopyTable {
public:
    DEVICE CopyTable(const Pass& pass, u32 k)
        : pass(pass), k(k), entries(pass.query_tiles() * u32(pass.tile_queries) * COPY_WORDS_PER_QUERY / (k + 1)) {}

    // Returns whether k lower copies of the row are known. If not, it is offered as one.
    DEVICE bool outranks(u32 row) {
        u32* wanted = pass.copies + hash_of(pass, row) % entries * (k + 1);
        if (wanted != entry || row <= highest_slot) read(wanted, row);
        if (!are_copies(pass, row, original)) return false;
        if (row > highest_slot) return true;
        if (lane() == 0) atomicMax(entry + 1 + __umulhi(row * GOLDEN_RATIO, k), ~row);
        return false;
    }

private:
    DEVICE void read(u32* wanted, u32 row) {
        entry = wanted;
        const u32 taken = lane() == 0 ? atomicCAS(entry, 0, ~row) : 0;
        u32 highest = 0;
        for (u32 slot = lane(); slot < k; slot += 32) highest = max(highest, ~*static_cast<volatile u32*>(entry + 1 + slot));
        highest_slot = __reduce_max_sync(~0u, highest);
        original = __shfl_sync(~0u, taken ? ~taken : row, 0);
    }

    const Pass& pass;
    u32 k;
    u32 entries;
    u32* entry = nullptr;
    u32 original = 0;
    u32 highest_slot = 0;
};

extern "C" __global__ void __launch_bounds__(THREADS, 2)
search_copies(const __grid_constant__ Pass pass, const Round round, const int k) {
    const Crowds crowds(pass);
    if (crowds.count() == 0) return;
    CopyTable table(pass, k);
    const u32 query_tiles = pass.query_tiles();
    for (u32 position = blockIdx.x * THREADS + threadIdx.x; position < round.rows(); position += gridDim.x * THREADS) {
        u32 marks = 0;
        for (u32 tile = 0; tile < query_tiles; tile++) marks |= marks_of(pass, round, tile)[position] & crowds.in_tile(tile);
        bool outranked = false;
        for (u32 lanes = __ballot_sync(~0u, marks != 0); lanes != 0; lanes &= lanes - 1) {
            const u32 owner = __ffs(lanes) - 1;
            outranked |= table.outranks(round.row(position - lane() + owner)) && lane() == owner;
        }
        for (u32 tile = 0; outranked && tile < query_tiles; tile++) marks_of(pass, round, tile)[position] = 0;
    }
}

// The tiles of rows that one round of a screened search takes. Each round samples the whole corpus evenly, more densely
// than the last, so the floors that it leaves suit the next however the corpus is ordered.
#pragma once
#include "common/types.cuh"

constexpr int ROUND_TILE_ROWS = 128;

// A long round is launched in slabs, each of which is a Round.
struct Round {
    i64 skipped;  // tiles that earlier slabs of the round took
    i64 tiles;
    i64 stride;  // in tiles
    i64 growth;  // every growth-th of those was taken before; 0 in the first round

    DEVICE u32 rows() const { return tiles * ROUND_TILE_ROWS; }

    DEVICE u32 first_row(u32 tile) const {
        tile += skipped;
        return (growth == 0 ? tile : tile + tile / u32(growth - 1) + 1) * u32(stride) * ROUND_TILE_ROWS;
    }

    // The corpus's row at a position among these rows. The last tile may hang over the corpus's end.
    DEVICE u32 row(u32 position) const { return first_row(position / ROUND_TILE_ROWS) + position % ROUND_TILE_ROWS; }
};

package io.warpline.backend.cpu.matmul;

import io.warpline.primitive.Matmul;

/** Cuts a product's output into tiles, which are the tasks that cores share, and k into blocks of {@code kBlock}. */
record Tiling(Matmul work, int rows, int columns, int kBlock) {
    /** A rectangle of one matrix in a batch. */
    record Tile(long batch, long row, long column, int rows, int columns) {
        /** The part of {@code a} that this tile reads for one block of k. */
        Tile ofA(long from, int kBlock) {
            return new Tile(batch, row, from, rows, kBlock);
        }

        Tile ofB(long from, int kBlock) {
            return new Tile(batch, from, column, kBlock, columns);
        }
    }

    static Tiling atMost(int rows, int columns, int kBlock, Matmul work) {
        return new Tiling(work, evenly(work.m(), rows), evenly(work.n(), columns), evenly(work.k(), kBlock));
    }

    /** The length that cuts an extent into the fewest parts of about one size. */
    private static int evenly(long extent, int limit) {
        return (int) Math.ceilDiv(extent, Math.ceilDiv(extent, limit));
    }

    long count() {
        return work.batch() * Math.ceilDiv(work.m(), rows) * Math.ceilDiv(work.n(), columns);
    }

    /** The elements that one tile reads and writes. */
    long elementsPerTile() {
        return (rows + columns) * work.k() + (long) rows * columns;
    }

    Tile tile(long number) {
        long down = Math.ceilDiv(work.m(), rows);
        long across = Math.ceilDiv(work.n(), columns);
        long row = number / across % down * rows;
        long column = number % across * columns;
        int height = (int) Math.min(rows, work.m() - row);
        int width = (int) Math.min(columns, work.n() - column);
        return new Tile(number / across / down, row, column, height, width);
    }

    int kBlockAt(long from) {
        return (int) Math.min(kBlock, work.k() - from);
    }
}

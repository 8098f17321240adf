package io.warpline.backend.cpu;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.Tiling.Tile;
import io.warpline.primitive.Matmul;

/**
 * The last step of a matrix product, which writes {@code alpha * sums + beta * output}. BLAS is not used for this,
 * because it skips the product when alpha is 0 and would lose a NaN. Each thread needs its own.
 */
final class Epilogue {
    private final Matmul work;
    private final Matrices out;
    private final Chunk old;

    Epilogue(Tiling tiling, Bindings bindings) {
        work = tiling.work();
        out = Matrices.of(work.output(), bindings);
        old = new Chunk(work.output().dtype(), tiling.columns());
    }

    /** Overwrites {@code sums}. */
    void writeRow(Tile tile, int row, Chunk sums) {
        int count = tile.columns();
        if (!work.beta().isZero()) {
            out.readRow(tile, row, old);
            combine(sums, count);
        } else if (!work.alpha().isOne()) {
            combine(sums, count); // with zeros, as nothing is ever read into old
        }
        out.writeRow(tile, row, sums);
    }

    private void combine(Chunk sums, int count) {
        if (old.dtype.isFloat()) {
            double alpha = work.alpha().asDouble();
            double beta = work.beta().asDouble();
            for (int i = 0; i < count; i++) sums.reals[i] = alpha * sums.reals[i] + beta * old.reals[i];
        } else {
            long alpha = work.alpha().bits();
            long beta = work.beta().bits();
            for (int i = 0; i < count; i++) sums.wholes[i] = alpha * sums.wholes[i] + beta * old.wholes[i];
        }
    }
}

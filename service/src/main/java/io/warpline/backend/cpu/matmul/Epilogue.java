package io.warpline.backend.cpu.matmul;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Chunk;
import io.warpline.backend.cpu.matmul.Tiling.Tile;
import io.warpline.primitive.Matmul;
import io.warpline.tensor.DType;

/**
 * The last step of a matrix product, which writes {@code alpha * sums + beta * output}. BLAS is not used for this,
 * because it skips the product when alpha is 0 and would lose a NaN. Each thread needs its own.
 */
final class Epilogue {
    private final Matmul work;
    private final MatrixBatch out;
    private final Chunk old;

    Epilogue(Tiling tiling, Bindings bindings) {
        work = tiling.work();
        out = MatrixBatch.of(work.output(), bindings);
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
        switch (old.dtype.kind()) {
            case FLOAT -> {
                double alpha = work.alpha().asDouble();
                double beta = work.beta().asDouble();
                for (int i = 0; i < count; i++) sums.floats[i] = alpha * sums.floats[i] + beta * old.floats[i];
            }
            case BOOL, SIGNED, UNSIGNED -> {
                long alpha = work.alpha().bits();
                long beta = work.beta().bits();
                for (int i = 0; i < count; i++) sums.integers[i] = alpha * sums.integers[i] + beta * old.integers[i];
            }
            case COMPLEX -> throw DType.unexpectedComplex();
        }
    }
}

package io.warpline.backend.cpu.matmul;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Chunk;
import io.warpline.backend.cpu.common.Cores;
import io.warpline.backend.cpu.common.CpuKernel;
import io.warpline.backend.cpu.matmul.Tiling.Tile;
import io.warpline.primitive.Matmul;
import io.warpline.tensor.DType;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * Multiplies matrices of any type in plain Java. A block of {@code b} is widened once and stays in the cache, while
 * multiples of its rows are added to each row of sums, four at a time, in a loop that vectorises.
 */
public final class BlockedMatmul implements CpuKernel {
    private static final int UNROLL = 4;

    private final Tiling tiling;

    public BlockedMatmul(Matmul work) {
        // The sums and the block of b take 256 KiB each, which fits a second-level cache.
        tiling = Tiling.atMost(64, 512, 64, work);
    }

    @Override
    public void run(Bindings bindings) {
        Cores.share(tiling.count(), tiling.elementsPerTile(), bindings, _ -> worker(bindings));
    }

    private LongConsumer worker(Bindings bindings) {
        Matmul work = tiling.work();
        MatrixBatch a = MatrixBatch.of(work.a(), bindings);
        MatrixBatch b = MatrixBatch.of(work.b(), bindings);
        Epilogue epilogue = new Epilogue(tiling, bindings);
        Chunk factors = new Chunk(work.a().dtype(), tiling.kBlock());
        Chunk[] block = rows(tiling.kBlock());
        Chunk[] sums = rows(tiling.rows());
        return task -> {
            Tile tile = tiling.tile(task);
            for (Chunk row : sums) {
                row.fill(0, tile.columns(), 0);
            }
            for (long from = 0; from < work.k(); from += tiling.kBlock()) {
                bindings.checkpoint();
                int kBlock = tiling.kBlockAt(from);
                for (int row = 0; row < kBlock; row++) {
                    b.readRow(tile.ofB(from, kBlock), row, block[row]);
                }
                for (int row = 0; row < tile.rows(); row++) {
                    a.readRow(tile.ofA(from, kBlock), row, factors);
                    switch (factors.dtype.kind()) {
                        case FLOAT -> addMultiples(factors.floats, block, kBlock, sums[row].floats, tile.columns());
                        case BOOL, SIGNED, UNSIGNED ->
                            addMultiples(factors.integers, block, kBlock, sums[row].integers, tile.columns());
                        case COMPLEX -> throw DType.unexpectedComplex();
                    }
                }
            }
            for (int row = 0; row < tile.rows(); row++) {
                epilogue.writeRow(tile, row, sums[row]);
            }
        };
    }

    private Chunk[] rows(int count) {
        return Stream.generate(() -> new Chunk(tiling.work().a().dtype(), tiling.columns()))
                .limit(count)
                .toArray(Chunk[]::new);
    }

    private static void addMultiples(double[] factors, Chunk[] block, int kBlock, double[] sums, int count) {
        int p = 0;
        for (; p + UNROLL <= kBlock; p += UNROLL) {
            double f0 = factors[p], f1 = factors[p + 1], f2 = factors[p + 2], f3 = factors[p + 3];
            double[] b0 = block[p].floats, b1 = block[p + 1].floats, b2 = block[p + 2].floats, b3 = block[p + 3].floats;
            for (int i = 0; i < count; i++) sums[i] += f0 * b0[i] + f1 * b1[i] + f2 * b2[i] + f3 * b3[i];
        }
        for (; p < kBlock; p++) {
            for (int i = 0; i < count; i++) sums[i] += factors[p] * block[p].floats[i];
        }
    }

    private static void addMultiples(long[] factors, Chunk[] block, int kBlock, long[] sums, int count) {
        int p = 0;
        for (; p + UNROLL <= kBlock; p += UNROLL) {
            long f0 = factors[p], f1 = factors[p + 1], f2 = factors[p + 2], f3 = factors[p + 3];
            long[] b0 = block[p].integers,
                    b1 = block[p + 1].integers,
                    b2 = block[p + 2].integers,
                    b3 = block[p + 3].integers;
            for (int i = 0; i < count; i++) sums[i] += f0 * b0[i] + f1 * b1[i] + f2 * b2[i] + f3 * b3[i];
        }
        for (; p < kBlock; p++) {
            for (int i = 0; i < count; i++) sums[i] += factors[p] * block[p].integers[i];
        }
    }
}

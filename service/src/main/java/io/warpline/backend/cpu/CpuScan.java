package io.warpline.backend.cpu;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Chunk;
import io.warpline.backend.cpu.common.Cores;
import io.warpline.backend.cpu.common.CpuKernel;
import io.warpline.backend.cpu.common.Elements;
import io.warpline.primitive.Scan;
import io.warpline.tensor.DType;
import java.util.function.LongConsumer;

/** The CPU's cumulative sum. A task walks down a band of columns, carrying each sum in float64 or 64-bit integers. */
record CpuScan(Scan work) implements CpuKernel {
    private static final int CHUNKS_PER_CHECKPOINT = 1 << 12;

    @Override
    public void run(Bindings bindings) {
        long bands = Math.ceilDiv(work.inner(), Chunk.LENGTH);
        long bandElements = work.n() * Chunk.lengthFor(work.inner());
        Cores.share(work.outer() * bands, bandElements, bindings, _ -> worker(bands, bindings));
    }

    private LongConsumer worker(long bands, Bindings bindings) {
        Elements in = Elements.of(work.input(), bindings);
        Elements out = Elements.of(work.output(), bindings);
        long n = work.n();
        long inner = work.inner();
        // Rows that one band covers follow each other in memory, so several fit a chunk.
        int rowsPerChunk = Chunk.LENGTH / Chunk.lengthFor(inner);
        Chunk chunk = new Chunk(in.dtype(), Chunk.LENGTH);
        Chunk carried = new Chunk(out.dtype(), Chunk.LENGTH);
        return task -> {
            long column = task % bands * Chunk.LENGTH;
            int width = Chunk.lengthFor(inner - column);
            for (long row = 0, chunks = 1; row < n; row += rowsPerChunk, chunks++) {
                if (chunks % CHUNKS_PER_CHECKPOINT == 0) {
                    bindings.checkpoint();
                }
                long first = (task / bands * n + row) * inner + column;
                int count = width * (int) Math.min(rowsPerChunk, n - row);
                in.read(work.input().layout().offset() + first, 1, chunk, 0, count);
                switch (in.dtype().kind()) {
                    case FLOAT -> accumulate(chunk.floats, count, carried.floats, width, row > 0);
                    case BOOL, SIGNED, UNSIGNED -> accumulate(chunk.integers, count, carried.integers, width, row > 0);
                    case COMPLEX -> throw DType.unexpectedComplex();
                }
                out.write(first, 1, chunk, 0, count);
            }
        };
    }

    private static void accumulate(double[] values, int count, double[] carried, int width, boolean continues) {
        for (int i = 0; continues && i < width; i++) values[i] += carried[i];
        for (int i = width; i < count; i++) values[i] += values[i - width];
        System.arraycopy(values, count - width, carried, 0, width);
    }

    private static void accumulate(long[] values, int count, long[] carried, int width, boolean continues) {
        for (int i = 0; continues && i < width; i++) values[i] += carried[i];
        for (int i = width; i < count; i++) values[i] += values[i - width];
        System.arraycopy(values, count - width, carried, 0, width);
    }
}

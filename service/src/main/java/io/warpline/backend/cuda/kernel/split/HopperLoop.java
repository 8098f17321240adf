package io.warpline.backend.cuda.kernel.split;

import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tiling, the launch and the size limits of a matrix product that runs on hopper/main_loop.cuh.
 *
 * @param name of the kernel in split/
 * @param kBlock how much of k a pipeline stage holds, which the kernels call {@code STRETCH}
 */
record HopperLoop(String name, Matmul product, Target target, int tileColumns, int kBlock) {
    static final int TILE_ROWS = 128;

    private static final int THREADS = 384;
    /** The ring, room to align it, and its barriers. */
    private static final int SHARED_BYTES = (192 << 10) + 1024 + 64;
    /** With this and {@link #MAX_TILES}, every count of lines, blocks and k fits the kernels' 32 bits. */
    private static final long MAX_PANEL_BYTES = 128L << 30;

    private static final long MAX_TILES = 1L << 30;
    /** Past this, auto prefers a kernel with no workspace: the job might fit the card only without one. */
    private static final long MAX_AUTO_PANEL_BYTES = 16L << 30;

    Optional<String> whyNot() {
        if (!target.computeCapability().equals(new CudaVersion(9, 0))) {
            return Optional.of("the kernel %s needs compute capability 9.0, and this GPU has %s"
                    .formatted(name, target.computeCapability()));
        }
        if (panelBytes() > MAX_PANEL_BYTES || tiles() > MAX_TILES) {
            return Optional.of("the kernel %s takes up to %s of operands and %d tiles of the result, padding included"
                    .formatted(name, Problem.bytes(MAX_PANEL_BYTES), MAX_TILES));
        }
        return Optional.empty();
    }

    void checkBlock(Hints hints) {
        Refusals.blockAmong(name, hints, List.of(THREADS), THREADS);
    }

    boolean hasModestWorkspace() {
        return panelBytes() <= MAX_AUTO_PANEL_BYTES;
    }

    /** A double, since the shape may be absurd. The parts of a value take as many bytes as the value. */
    private double panelBytes() {
        double rows = (double) SplitOperand.distinctMatrices(product.a()) * tilesDown() * TILE_ROWS;
        double columns = (double) SplitOperand.distinctMatrices(product.b()) * tilesAcross() * tileColumns;
        return (rows + columns) * kBlocks() * kBlock * product.a().dtype().bytes();
    }

    long panelBytes(SplitOperand operand, int tileLines) {
        return operand.paddedLines(tileLines)
                * kBlocks()
                * kBlock
                * product.a().dtype().bytes();
    }

    long kBlocks() {
        return Math.ceilDiv(product.k(), kBlock);
    }

    /** The most tiles that one SM takes. */
    long waves() {
        return Math.ceilDiv(tiles(), target.multiprocessors());
    }

    /** What the split passes read. */
    double operandElements() {
        return ((double) SplitOperand.distinctMatrices(product.a()) * product.m()
                        + (double) SplitOperand.distinctMatrices(product.b()) * product.n())
                * product.k();
    }

    double operations() {
        return 2.0 * product.batch() * product.m() * product.n() * product.k();
    }

    KernelVariant variant() {
        return new KernelVariant("split", name, new Defines(Map.of("CLUSTER", cluster())), THREADS, SHARED_BYTES);
    }

    Kernel.Geometry geometry() {
        return new Kernel.Geometry(Dim3.of(blocks()), Dim3.of(THREADS));
    }

    Launch launch(List<Number> arguments) {
        return Launch.of(variant(), blocks(), arguments);
    }

    /** Multicast gains 2% for float32 and up to 12% for integers, unless a block would hang over the edge. */
    private int cluster() {
        return tilesDown() % 2 == 0 ? 2 : 1;
    }

    private int blocks() {
        return (int) Math.min(tiles(), target.multiprocessors() / cluster() * (long) cluster());
    }

    long tiles() {
        return product.batch() * tilesDown() * tilesAcross();
    }

    private long tilesDown() {
        return Math.ceilDiv(product.m(), TILE_ROWS);
    }

    private long tilesAcross() {
        return Math.ceilDiv(product.n(), tileColumns);
    }
}

package io.warpline.backend.cuda.kernel.split;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.primitive.Dim3;
import java.util.List;
import java.util.Map;

/**
 * A float32 operand as the float16 product reads it: the records of split/records.cuh, and panels of high and low parts.
 * This class knows their sizes, and the launches that make them.
 */
record SplitForm(SplitOperand operand) {
    static final int TILE_LINES = 128;
    static final int K_BLOCK = 64;
    static final int THREADS = SplitOperand.PATCH_THREADS;

    private static final int HEADER_BYTES = 16;
    private static final int LINE_RECORD_BYTES = 16;
    private static final int INFINITY_BYTES = 12;
    private static final int WARP = 32;
    private static final int VALUES_PER_THREAD = 16;

    private static final Passes PLAIN = Passes.of(false);
    private static final Passes BALANCED = Passes.of(true);

    /** Where a split form lies on the device. */
    record Place(long records, long panels) {}

    /** Says which values of a stored tensor a split form holds, and in what order. */
    record Recipe(long byteOffset, int matrices, long matrixStride, int lines, long lineStride, int k, long kStride) {}

    private record Passes(KernelVariant contiguous, KernelVariant peaks, KernelVariant strided) {
        static Passes of(boolean balanced) {
            Defines defines = new Defines(Map.of("BALANCE", balanced));
            return new Passes(
                    new KernelVariant("split", "f16_split_contiguous", defines, THREADS),
                    new KernelVariant("split", "f16_peaks", defines, THREADS),
                    new KernelVariant("split", "f16_split_strided", defines, THREADS));
        }
    }

    Recipe recipe() {
        SplitOperand x = operand;
        return new Recipe(
                x.view().byteOffset(), x.matrices(), x.matrixStride(), x.lines(), x.lineStride(), x.k(), x.kStride());
    }

    /** Each infinity costs a pass over one line of the result, so an operand with more than this is not worth splitting. */
    int infinityCapacity() {
        return Math.toIntExact(64 + (long) operand.matrices() * operand.lines() * operand.k() / 4096);
    }

    /** The size of the records, which must be zero before the split. */
    long recordBytes() {
        return HEADER_BYTES
                + operand.paddedLines(TILE_LINES) * LINE_RECORD_BYTES
                + (long) infinityCapacity() * INFINITY_BYTES;
    }

    long panelBytes() {
        return operand.paddedLines(TILE_LINES) * Math.ceilDiv(operand.k(), K_BLOCK) * K_BLOCK * Float.BYTES;
    }

    List<KernelVariant> variants() {
        return operand.contiguous()
                ? List.of(PLAIN.contiguous, BALANCED.contiguous)
                : List.of(PLAIN.peaks, PLAIN.strided, BALANCED.peaks, BALANCED.strided);
    }

    /** The arguments that give a kernel this split form. */
    Struct arguments(Place place) {
        return Struct.EMPTY.pointer("records", place.records).include(operand.panels(place.panels));
    }

    /**
     * Launches the passes that split the operand.
     *
     * @param shifts the address of a power of two to multiply by at each position along k, or 0 for none
     */
    void split(Launcher launcher, Bindings bindings, long shifts, Place to) {
        SplitOperand x = operand;
        Passes passes = shifts == 0 ? PLAIN : BALANCED;
        Struct common = Struct.EMPTY
                .pointer("values", bindings.address(x.view()))
                .int64("matrix_stride", x.matrixStride())
                .int64(x.contiguous() ? "line_stride" : "k_stride", x.leading())
                .int32("matrices", x.matrices())
                .int32("lines", x.lines())
                .int32("k", x.k())
                .pointer("shifts", shifts)
                .pointer("records", to.records);
        Struct all = common.pointer("panels", to.panels).int32("list_capacity", infinityCapacity());
        if (x.contiguous()) {
            int perLine = Math.min(Math.ceilDiv(x.k(), VALUES_PER_THREAD * WARP) * WARP, Refusals.MAX_THREADS);
            int lines = Math.max(THREADS / perLine, 1);
            Dim3 grid = Dim3.of(Math.ceilDiv(x.matrices() * x.lines(), lines));
            launcher.launch(new Launch(passes.contiguous, grid, new Dim3(perLine, lines, 1), Dim3.ONE, all));
        } else {
            Dim3 grid = Dim3.of(Math.toIntExact(x.patches(x.k())));
            launcher.launch(new Launch(passes.peaks, grid, new Dim3(WARP, THREADS / WARP, 1), Dim3.ONE, common));
            launcher.launch(new Grid(passes.strided, grid.x()).with(all));
        }
    }
}

package io.warpline.backend.cuda.kernel.split;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Refusals;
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

    /** The launches that split the operand whose first value is at the address {@code values}. */
    List<Launch> split(long values, Place to) {
        return launches(PLAIN, values, 0, to);
    }

    /** The same, after multiplying each position along k by the power of two at the address {@code shifts}. */
    List<Launch> splitBalanced(long values, long shifts, Place to) {
        return launches(BALANCED, values, shifts, to);
    }

    private List<Launch> launches(Passes passes, long values, long shifts, Place to) {
        SplitOperand x = operand;
        List<Number> common =
                List.of(values, x.matrixStride(), x.leading(), x.matrices(), x.lines(), x.k(), shifts, to.records);
        List<Number> all = Launch.join(common, List.of(to.panels, infinityCapacity()));
        if (x.contiguous()) {
            int perLine = Math.min(Math.ceilDiv(x.k(), VALUES_PER_THREAD * WARP) * WARP, Refusals.MAX_THREADS);
            int lines = Math.max(THREADS / perLine, 1);
            Dim3 grid = Dim3.of(Math.ceilDiv(x.matrices() * x.lines(), lines));
            return List.of(new Launch(passes.contiguous, grid, new Dim3(perLine, lines, 1), all));
        }
        Dim3 grid = Dim3.of(Math.toIntExact(x.patches()));
        return List.of(
                new Launch(passes.peaks, grid, new Dim3(WARP, THREADS / WARP, 1), common),
                Launch.of(passes.strided, x.patches(), all));
    }
}

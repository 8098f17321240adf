package io.warpline.backend.cuda.kernel.split;

/**
 * The expected times of a float32 product on an H100, in microseconds.
 *
 * @param f16 from float16 parts, with the split passes
 * @param tf32 from TF32 parts, with the split passes
 * @param sgemm at the best rate that cuBLAS reached on any shape
 */
record SplitFloatCost(double f16, double tf32, double sgemm) {
    private static final double SGEMM_OPERATIONS_PER_MICROSECOND = 52e6;

    /** @param loop of the float16 product */
    static SplitFloatCost of(HopperLoop loop) {
        return new SplitFloatCost(
                20 + 4e-6 * loop.operandElements() + loop.waves() * (4 + 0.9 * loop.kBlocks()),
                10 + 4e-6 * loop.operandElements() + loop.waves() * (4 + 1.8 * loop.kBlocks()),
                loop.operations() / SGEMM_OPERATIONS_PER_MICROSECOND);
    }

    /** Balancing may not help, so it is tried only where a float16 product would gain much over the other two. */
    boolean balancingPays() {
        return 1.6 * f16 < Math.min(tf32, sgemm);
    }
}

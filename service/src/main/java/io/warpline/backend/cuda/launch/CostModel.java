package io.warpline.backend.cuda.launch;

import io.warpline.backend.cuda.driver.CudaVersion;

/**
 * The expected times of the kernels that {@code auto} chooses between, on one kind of GPU. Times are in microseconds,
 * and rates are per microsecond. {@code python -m bench.costs} measures a GPU, and fits these terms to it.
 *
 * @param sgemmRate the operations of cuBLAS's float32 product at its best, on any shape
 * @param slicesBeatSgemm whether {@code register_tiled} was seen to beat cuBLAS on deep products with small results
 */
public record CostModel(
        SplitProduct splitF16,
        SplitProduct splitTf32,
        SplitProduct splitI8,
        double sgemmRate,
        boolean slicesBeatSgemm,
        PortableProduct portable,
        BatchedFactor batched,
        CusolverCall cholesky,
        CusolverCall solve,
        CusolverCall eigh,
        CusolverCall svd) {

    /** A card that has not been measured gets an H100's terms, but keeps cuBLAS for every float32 shape. */
    static CostModel of(CudaVersion capability) {
        return new CostModel(
                new SplitProduct(20, 4e-6, 4, 0.9),
                new SplitProduct(10, 4e-6, 4, 1.8),
                new SplitProduct(10, 2e-6, 8, 0.6),
                52e6,
                capability.equals(Target.HOPPER),
                new PortableProduct(5, 20e6, 18e6, 0.05),
                new BatchedFactor(1, 9000),
                new CusolverCall(170, 0.4),
                new CusolverCall(220, 2.3),
                new CusolverCall(200, 12),
                new CusolverCall(700, 25));
    }

    /**
     * A product on tensor cores, with the passes that split its operands.
     *
     * @param perElement to split one element of an operand
     * @param perTile for a multiprocessor to start a tile and to store it
     * @param perKBlock for a multiprocessor to multiply one k-block of a tile
     */
    public record SplitProduct(double fixed, double perElement, double perTile, double perKBlock) {}

    /**
     * An integer product by the kernels of matmul/.
     *
     * @param deepRate the operations of {@code register_tiled} where k is large, with its padding counted
     * @param rate the operations on any other shape that fills the GPU
     * @param perDepth for one block to advance by one along k, which bounds a product with a small result
     */
    public record PortableProduct(double fixed, double deepRate, double rate, double perDepth) {}

    /**
     * One matrix's factorization on one multiprocessor.
     *
     * @param perStep for a step that must wait for the one before it
     * @param rate the multiply-adds
     */
    public record BatchedFactor(double perStep, double rate) {}

    /** One matrix's factorization by cuSOLVER, at the sizes that the batched kernels also serve. */
    public record CusolverCall(double fixed, double perColumn) {
        public double microseconds(long columns) {
            return fixed + perColumn * (double) columns;
        }
    }
}

package io.warpline.backend.cuda.kernel.matmul;

import static io.warpline.backend.cuda.kernel.matmul.PortableMatmul.DEEP;
import static io.warpline.backend.cuda.kernel.matmul.PortableMatmul.SMALL_SIDE;

import io.warpline.backend.cuda.launch.CostModel;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Matmul;
import io.warpline.tensor.DType;

/**
 * Picks the portable kernel that suits a matrix product, and estimates how it compares with the other kernels.
 * docs/reference/matmul.md has the measurements.
 */
public final class PortableChoice {
    /** Matrices this small, and no deeper, would leave most of a tile empty. */
    private static final int TINY = 64;
    /** The least m and n that make good use of register_tiled's squares. */
    private static final int WIDE = 48;

    private PortableChoice() {}

    public static String best(Matmul product, Target target) {
        if (product.m() * product.n() <= TINY && product.k() <= TINY) {
            return PortableMatmul.NAIVE;
        }
        return Math.min(product.m(), product.n()) >= WIDE || needsSlices(product, target)
                ? PortableMatmul.REGISTER_TILED
                : PortableMatmul.TILED;
    }

    /** The expected time of the best one, for integers. */
    public static double microseconds(Matmul product, Target target) {
        CostModel.PortableProduct cost = target.costs().portable();
        if (product.k() >= DEEP && best(product, target).equals(PortableMatmul.REGISTER_TILED)) {
            double padded = 2.0 * PortableMatmul.squares(product, SMALL_SIDE) * SMALL_SIDE * SMALL_SIDE * product.k();
            return cost.fixed() + padded / cost.deepRate();
        }
        // The rest are bound by arithmetic, or on a small result by one block's walk along its slice of k.
        double operations = 2.0 * product.batch() * product.m() * product.n() * product.k();
        return cost.fixed()
                + Math.max(
                        operations / cost.rate(),
                        cost.perDepth() * Math.min(product.k(), PortableMatmul.MIN_SLICE_DEPTH));
    }

    /** Whether register_tiled is both faster and more accurate than cuBLAS, which does not cut a batch along k. */
    public static boolean beatsSgemm(Matmul product, Target target) {
        if (product.a().dtype() != DType.FLOAT32
                || product.precision() != Matmul.Precision.DEFAULT
                || !target.costs().slicesBeatSgemm()
                || Math.min(product.m(), product.n()) < 32) {
            return false;
        }
        return product.batch() > 1
                ? needsSlices(product, target)
                : PortableMatmul.squares(product, SMALL_SIDE) == 1 && product.k() >= 1 << 15 && product.k() <= 1 << 17;
    }

    /** A long sum for a result that would leave half of the GPU idle. */
    private static boolean needsSlices(Matmul product, Target target) {
        return product.k() >= DEEP && PortableMatmul.squares(product, SMALL_SIDE) <= target.multiprocessors() / 2;
    }
}

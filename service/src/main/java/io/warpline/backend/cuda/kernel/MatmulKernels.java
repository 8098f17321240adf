package io.warpline.backend.cuda.kernel;

import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import java.util.List;
import java.util.Optional;

/** The kernels for a matrix product, and the choice among them. A new one gets a name, a case and a rule here. */
final class MatmulKernels {
    static final List<String> NAMES = List.of(
            CublasMatmul.NAME,
            PortableMatmul.NAIVE,
            PortableMatmul.TILED,
            PortableMatmul.REGISTER_TILED,
            SplitF16Matmul.NAME,
            SplitI8Matmul.NAME);

    private MatmulKernels() {}

    static CudaKernel select(Matmul product, Hints hints, Target target) {
        // A block size is a wish that the split kernels cannot meet.
        if (hints.equals(Hints.NONE)) {
            if (SplitF16Matmul.pays(product, target)) {
                CudaKernel fallback = select(product, new Hints(general(product, target), null), target);
                return new SplitF16Matmul(product, hints, target, Optional.of(fallback));
            }
            if (SplitI8Matmul.pays(product, target)) {
                return new SplitI8Matmul(product, hints, target);
            }
            if (PortableChoice.beatsSgemm(product, target)) {
                return PortableMatmul.registerTiled(product, hints, target);
            }
        }
        String name = hints.kernel() == null ? general(product, target) : hints.kernel();
        return switch (name) {
            case CublasMatmul.NAME -> new CublasMatmul(product, hints, target);
            case PortableMatmul.NAIVE -> PortableMatmul.naive(product, hints, target);
            case PortableMatmul.TILED -> PortableMatmul.tiled(product, hints, target);
            case PortableMatmul.REGISTER_TILED -> PortableMatmul.registerTiled(product, hints, target);
            case SplitF16Matmul.NAME -> new SplitF16Matmul(product, hints, target, Optional.empty());
            case SplitI8Matmul.NAME -> new SplitI8Matmul(product, hints, target);
            default -> throw new IllegalArgumentException(name);
        };
    }

    /** The best of the kernels that serve on every GPU whatever the data, and so the one to hand over to. */
    static String general(Matmul product, Target target) {
        return CublasMatmul.whyNot(product, target).isEmpty()
                ? CublasMatmul.NAME
                : PortableChoice.best(product, target);
    }
}

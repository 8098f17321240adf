package io.warpline.backend.cuda.launch;

import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import java.util.List;

/**
 * A row of blocks of a variant's own size, for work that runs in one launch. No tensor that fits a GPU needs more
 * blocks than CUDA allows.
 */
public record Grid(KernelVariant variant, long blocks) {
    /** Enough blocks for so many threads. */
    public static Grid covering(KernelVariant variant, long threads) {
        return new Grid(variant, Math.ceilDiv(threads, variant.threads()));
    }

    /** Refuses any block size but the variant's own. */
    public void requireBlock(String kernel, Hints hints) {
        Refusals.blockAmong(kernel, hints, List.of(variant.threads()), variant.threads());
    }

    public Launch with(Struct arguments) {
        return new Launch(variant, Dim3.of(Math.toIntExact(blocks)), Dim3.of(variant.threads()), Dim3.ONE, arguments);
    }
}

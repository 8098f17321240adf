package io.warpline.backend.cuda.launch;

import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.KernelArguments;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import java.util.List;
import java.util.Optional;

/**
 * The one-dimensional grid of a memory-bound kernel that runs in one launch. No tensor that fits a GPU needs more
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

    public Optional<Kernel.Geometry> geometry() {
        return Optional.of(
                new Kernel.Geometry(Dim3.of((int) Math.min(blocks, Integer.MAX_VALUE)), Dim3.of(variant.threads())));
    }

    public void launch(Launcher launcher, KernelArguments arguments) {
        launcher.launch(variant, blocks, arguments);
    }
}

package io.warpline.backend.cuda.kernel;

import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Program;
import io.warpline.backend.cuda.driver.Arguments;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import java.util.List;
import java.util.Optional;

/**
 * The one-dimensional grid of a memory-bound kernel that runs in one launch. No tensor that fits a GPU needs more
 * blocks than CUDA allows.
 */
record Grid(Program program, long blocks) {
    /** Enough blocks for so many threads. */
    static Grid covering(Program program, long threads) {
        return new Grid(program, Math.ceilDiv(threads, program.threads()));
    }

    /** Refuses any block size but the program's own. */
    void requireBlock(String kernel, Hints hints) {
        Refusals.blockAmong(kernel, hints, List.of(program.threads()), program.threads());
    }

    Optional<Kernel.Geometry> geometry() {
        return Optional.of(
                new Kernel.Geometry(Dim3.of((int) Math.min(blocks, Integer.MAX_VALUE)), Dim3.of(program.threads())));
    }

    void launch(Launcher launcher, Arguments arguments) {
        launcher.launch(program, blocks, arguments);
    }
}

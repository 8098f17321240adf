package io.warpline.backend.cuda.launch;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.compile.KernelVariant;

/**
 * A one-dimensional grid cut into slabs, one launch each, that fit CUDA's limit on a grid and are short enough for a
 * job to stop between them. The kernel's last parameter, {@code first_block}, is the slab's place in the grid.
 */
public record Slabs(KernelVariant variant, long blocks, long blocksPerLaunch) {
    /** The elements that one launch of a memory-bound kernel may visit. */
    public static final long ELEMENTS_PER_LAUNCH = 1L << 34;

    /** Fewer would leave a large GPU part idle. */
    private static final long MIN_BLOCKS = 512;

    private static final long MAX_BLOCKS = 1L << 28;

    public static Slabs of(KernelVariant variant, long blocks, long workPerBlock, long workPerLaunch) {
        return new Slabs(variant, blocks, Math.clamp(workPerLaunch / workPerBlock, MIN_BLOCKS, MAX_BLOCKS));
    }

    /** Lets the job stop before the next slab. Without the wait, all slabs would be queued before the first had run. */
    public static void pause(Launcher launcher, Bindings bindings) {
        launcher.drain();
        bindings.checkpoint();
    }

    /** The grid of the first slab. */
    public Grid grid() {
        return new Grid(variant, Math.min(blocks, blocksPerLaunch));
    }

    /** Launches the slabs in turn, with these arguments and then {@code first_block}. */
    public void run(Launcher launcher, Bindings bindings, Struct arguments) {
        for (long first = 0; first < blocks; first += blocksPerLaunch) {
            if (first > 0) {
                pause(launcher, bindings);
            }
            Grid slab = new Grid(variant, Math.min(blocksPerLaunch, blocks - first));
            launcher.launch(slab.with(arguments.int64("first_block", first)));
        }
    }
}

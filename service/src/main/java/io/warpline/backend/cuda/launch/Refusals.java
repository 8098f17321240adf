package io.warpline.backend.cuda.launch;

import io.warpline.primitive.Hints;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.stream.Collectors;

/** Checks a client's kernel and block hints, and makes the errors for those that a kernel cannot follow. */
public final class Refusals {
    public static final int MAX_THREADS = 1024;

    private Refusals() {}

    public static Problem kernel(String detail) {
        return new Problem(Code.KERNEL_REFUSED, detail).inField("kernel");
    }

    public static Problem block(String detail) {
        return new Problem(Code.KERNEL_REFUSED, detail).inField("block");
    }

    /** The block size of a kernel that takes any. */
    public static int anyBlock(String kernel, Hints hints, int preferred) {
        Integer block = hints.block();
        if (block != null && (block < 1 || block > MAX_THREADS)) {
            throw block(
                    "the kernel %s cannot run %d threads a block; use 1 to %d.".formatted(kernel, block, MAX_THREADS));
        }
        return block == null ? preferred : block;
    }

    /** The block size of a kernel that takes only some. */
    public static int blockAmong(String kernel, Hints hints, List<Integer> sizes, int preferred) {
        Integer block = hints.block();
        if (block != null && !sizes.contains(block)) {
            throw block("the kernel %s cannot run %d threads a block; use %s, or leave block out."
                    .formatted(
                            kernel, block, sizes.stream().map(String::valueOf).collect(Collectors.joining(", "))));
        }
        return block == null ? preferred : block;
    }
}

package io.warpline.memory;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/**
 * One request's part of the Java heap, which it fills with names, steps and buffers. The limits bound what one request
 * puts there, and a {@link FairBudget} bounds the sum. Its owner guards it from other threads.
 */
final class HeapAllowance {
    /** Taken at a time. A request's first step is free, so a small one is never refused and touches nothing shared. */
    private static final long STEP = 32 << 10;

    private final FairBudget.Hold hold;
    private final long limit;
    private long used;

    HeapAllowance(FairBudget.Hold hold, long limit) {
        this.hold = hold;
        this.limit = limit;
    }

    void use(long bytes) {
        used += bytes;
        long more = used / STEP * STEP - hold.heldBytes();
        if (more == 0) {
            return;
        }
        if (used > limit) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the request's names, steps and indices need over %s of heap, and the limit is %s; split it, or raise -Xmx."
                            .formatted(Problem.bytes(used), Problem.bytes(limit)));
        }
        if (!hold.take(more)) {
            throw new Problem(Code.MEMORY_FULL, "other requests hold the service's heap for now; retry shortly.");
        }
    }

    void giveBack() {
        if (used >= STEP) {
            hold.close();
        }
        used = 0;
    }
}

package io.warpline.job;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Keeps one tenant's loops from taking every background worker. A job keeps its worker until it ends, and a loop may run
 * for a day.
 */
final class LoopWorkerLimit {
    private final BackgroundJobs.Sizing sizing;
    private final Map<String, AtomicInteger> running = new ConcurrentHashMap<>();

    LoopWorkerLimit(BackgroundJobs.Sizing sizing) {
        this.sizing = sizing;
    }

    /** Runs a job that has loops, or throws the problem that puts it back in the queue. */
    <T> T run(String tenant, Supplier<T> job) {
        int allowed = Math.max(1, sizing.workers() - 1);
        AtomicInteger own = running.computeIfAbsent(tenant, _ -> new AtomicInteger());
        try {
            if (own.incrementAndGet() > allowed && sizing.tenants().getAsInt() > 1) {
                throw new Problem(
                        Code.QUEUE_FULL,
                        "%d of your jobs with loops are running, and the last worker is kept for other jobs; this one runs when one of them ends."
                                .formatted(allowed));
            }
            return job.get();
        } finally {
            own.decrementAndGet();
        }
    }
}

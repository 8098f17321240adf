package io.warpline.job;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Keeps one tenant's loops from taking every background worker. A job keeps its worker until it ends, and a loop may run
 * for a day.
 */
final class LoopWorkers {
    private final int perTenant;
    private final Map<String, Semaphore> free = new ConcurrentHashMap<>();

    LoopWorkers(BackgroundJobs.Sizing sizing) {
        perTenant = sizing.tenants() > 1 ? Math.max(1, sizing.workers() - 1) : sizing.workers();
    }

    /** Runs a job that has loops, or throws the problem that puts it back in the queue. */
    <T> T run(String tenant, Supplier<T> job) {
        Semaphore own = free.computeIfAbsent(tenant, _ -> new Semaphore(perTenant));
        if (!own.tryAcquire()) {
            throw new Problem(
                    Code.QUEUE_FULL,
                    "%d of your jobs with loops are running, and the last worker is kept for other jobs; this one runs when one of them ends."
                            .formatted(perTenant));
        }
        try {
            return job.get();
        } finally {
            own.release();
        }
    }
}

package io.warpline.job;

import io.warpline.executor.JobControl;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Bounds a synchronous job's calls to storage by the job's timeout. A cluster's database or bucket can hang, and their
 * clients can't be interrupted. So there each call runs on another thread, which a stopped job abandons.
 */
final class StorageCalls {
    /** A healthy commit that the deadline falls into ends well within this. */
    private static final Duration COMMIT_GRACE = Duration.ofMillis(500);

    private static final Executor THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("storage-call-", 0).daemon().factory());

    private final JobControl control;
    private final HostAllocator memory;
    private final boolean remote;
    private volatile boolean committing;

    /** @param memory is kept for a call that is left behind, since that may still read it */
    StorageCalls(JobControl control, HostAllocator memory, boolean remote) {
        this.control = control;
        this.memory = memory;
        this.remote = remote;
    }

    void run(Runnable work) {
        call(() -> {
            work.run();
            return work;
        });
    }

    <T> T call(Supplier<T> work) {
        return call(work, _ -> {});
    }

    /** @param discard gets the result instead, if it comes after the job was stopped */
    <T> T call(Supplier<T> work, Consumer<T> discard) {
        if (!remote) {
            return work.get();
        }
        control.checkpoint();
        CompletableFuture<T> result = start(work);
        control.await(result);
        if (!result.isDone() && !committing) {
            var _ = result.thenAccept(discard);
            control.checkpoint();
        }
        if (!result.isDone()) {
            CompletableFuture.delayedExecutor(COMMIT_GRACE.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(() -> result.completeExceptionally(unknownOutcome()));
        }
        try {
            return result.join();
        } catch (CompletionException failed) {
            throw failed.getCause() instanceof RuntimeException cause ? cause : failed;
        }
    }

    /** Call this last in a transaction. It aborts if the job has stopped, and from then on the call is awaited. */
    void beforeCommit() {
        committing = true;
        control.checkpoint();
    }

    private <T> CompletableFuture<T> start(Supplier<T> work) {
        Runnable release = memory.retain();
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.get();
                    } finally {
                        release.run();
                    }
                },
                THREADS);
    }

    private static Problem unknownOutcome() {
        return new Problem(
                Code.STORAGE_UNAVAILABLE,
                "the database did not confirm the job's store within its timeout, so it may have taken effect; retry with the same Idempotency-Key.");
    }
}

package io.warpline.backend.cpu.common;

import io.warpline.backend.Bindings;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A parallel for loop: it shares numbered tasks between the calling thread and whichever cores are idle. */
public final class Cores {
    public static final int COUNT = Runtime.getRuntime().availableProcessors();

    /** Elements of work that repay waking another thread. */
    private static final long GRAIN = 1 << 16;

    private static final Executor POOL = Executors.newFixedThreadPool(
            Math.max(1, COUNT - 1),
            Thread.ofPlatform().name("cpu-worker-", 0).daemon().factory());

    private final long tasks;
    private final long tasksPerClaim;
    private final AtomicLong next = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    private Cores(long tasks, long tasksPerClaim) {
        this.tasks = tasks;
        this.tasksPerClaim = tasksPerClaim;
    }

    /** The most threads that {@link #share} uses for tasks of about {@code taskElements} each. */
    public static int workers(long tasks, long taskElements) {
        return (int) Math.min(COUNT, Math.ceilDiv(tasks, Math.ceilDiv(GRAIN, taskElements)));
    }

    /**
     * Runs every task, with checkpoints between them. Each thread gets a worker of its own from {@code newWorker}, by a
     * number below {@link #workers}. A failure stops the others, and is thrown only when all have stopped.
     */
    public static void share(long tasks, long taskElements, Bindings bindings, IntFunction<LongConsumer> newWorker) {
        Cores loop = new Cores(tasks, Math.ceilDiv(GRAIN, taskElements));
        int others = workers(tasks, taskElements) - 1;
        // A thread that is still queued behind another job at the end finds no permit, so nobody waits for it.
        Semaphore permits = new Semaphore(others);
        for (int other = 1; other <= others; other++) {
            int number = other;
            POOL.execute(() -> {
                if (permits.tryAcquire()) {
                    loop.work(bindings, newWorker, number);
                    permits.release();
                }
            });
        }
        loop.work(bindings, newWorker, 0);
        permits.acquireUninterruptibly(others);
        switch (loop.failure.get()) {
            case null -> {}
            case Error error -> throw error;
            case Throwable unchecked -> throw (RuntimeException) unchecked;
        }
    }

    private void work(Bindings bindings, IntFunction<LongConsumer> newWorker, int number) {
        try {
            LongConsumer worker = newWorker.apply(number);
            for (long first = claim(); first < tasks; first = claim()) {
                bindings.checkpoint();
                for (long task = first; task < Math.min(first + tasksPerClaim, tasks); task++) {
                    worker.accept(task);
                }
            }
        } catch (RuntimeException | Error thrown) {
            failure.compareAndSet(null, thrown);
            next.set(tasks);
        }
    }

    private long claim() {
        return next.getAndAdd(tasksPerClaim);
    }
}

package io.warpline.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats maintenance tasks in the background. A task that fails is logged once, and is repeated as usual. */
public final class PeriodicTasks implements AutoCloseable {
    public static final Duration USUAL_DELAY = Duration.ofMillis(500);

    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

    /** Stopping a task halfway is as safe as a crash, so closing waits no longer than this. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(
            0, Thread.ofPlatform().name("maintenance-", 0).daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());

    private final List<Runnable> tasks = new CopyOnWriteArrayList<>();
    private final AtomicBoolean hurried = new AtomicBoolean();

    /** Each task adds a thread, so that a slow one delays no other. */
    public void repeat(String name, Duration delay, Runnable task) {
        AtomicBoolean failing = new AtomicBoolean();
        Runnable logged = () -> {
            try {
                task.run();
                failing.set(false);
            } catch (RuntimeException | Error failure) {
                if (!failing.getAndSet(true) && !threads.isShutdown()) {
                    LOG.warn("The {} failed, and will be tried until it passes", name, failure);
                }
            }
        };
        tasks.add(logged);
        threads.setCorePoolSize(threads.getCorePoolSize() + 1);
        var _ = threads.scheduleWithFixedDelay(logged, delay.toMillis(), delay.toMillis(), MILLISECONDS);
    }

    /** Runs the tasks once more, without waiting for their time. A lone task has one thread, so its runs never overlap. */
    public void runSoon() {
        if (!tasks.isEmpty() && !hurried.getAndSet(true)) {
            threads.execute(() -> {
                hurried.set(false);
                tasks.forEach(Runnable::run);
            });
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        try {
            var _ = threads.awaitTermination(STOP_TIMEOUT.toMillis(), MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

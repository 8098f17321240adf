package io.warpline.monitor;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A read of the database that the actuator waits for only briefly, so that an outage does not hide the other figures.
 * Callers share a read that is under way, so a database that hangs holds one thread.
 */
final class BoundedRead<T> {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Supplier<T> read;
    private @Nullable CompletableFuture<Optional<T>> latest;

    BoundedRead(Supplier<T> read) {
        this.read = read;
    }

    /** Empty if the read failed, or took too long. */
    Optional<T> get() {
        return begin().exceptionally(_ -> Optional.empty())
                .completeOnTimeout(Optional.empty(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private synchronized CompletableFuture<Optional<T>> begin() {
        if (latest == null || latest.isDone()) {
            latest = CompletableFuture.supplyAsync(() -> Optional.of(read.get()), Thread::startVirtualThread);
        }
        return latest;
    }
}

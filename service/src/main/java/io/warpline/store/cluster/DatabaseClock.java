package io.warpline.store.cluster;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A clock that follows the database server's. Each transaction reads the server's time, and {@link System#nanoTime()}
 * advances it between readings. So this machine's own time of day never counts, however wrong it is.
 */
final class DatabaseClock implements InstantSource {
    /** A reading that is behind the last one has usually just arrived late. After this long it is believed. */
    private static final long TRUST_NANOS = Duration.ofSeconds(1).toNanos();

    private record Reading(Instant time, long arrivedAt) {
        Instant at(long nanoTime) {
            return time.plusNanos(nanoTime - arrivedAt);
        }
    }

    private final AtomicReference<@Nullable Reading> best = new AtomicReference<>();

    /** Takes a reading that has just arrived from the server. */
    void set(Instant time) {
        Reading next = new Reading(time, System.nanoTime());
        best.updateAndGet(last -> last != null
                        && next.arrivedAt - last.arrivedAt < TRUST_NANOS
                        && last.at(next.arrivedAt).isAfter(time)
                ? last
                : next);
    }

    @Override
    public Instant instant() {
        return Objects.requireNonNull(best.get(), "no transaction has read the clock")
                .at(System.nanoTime());
    }
}

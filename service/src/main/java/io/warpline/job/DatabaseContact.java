package io.warpline.job;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Tracks how long this instance has reached a cluster's database without a break. During an outage no instance can
 * record a heartbeat, so afterwards every running job looks dead until its instance has had time to send one.
 */
final class DatabaseContact {
    private final long leaseNanos;
    private final LongSupplier nanoTime;
    private long since;
    private long latest;

    DatabaseContact(Duration lease, LongSupplier nanoTime) {
        this.leaseNanos = lease.toNanos();
        this.nanoTime = nanoTime;
        since = nanoTime.getAsLong();
        latest = since;
    }

    /** Notes that the database has just answered. */
    synchronized void confirm() {
        long now = nanoTime.getAsLong();
        if (isBroken(now)) {
            since = now;
        }
        latest = now;
    }

    /** Whether a job with no heartbeat for a whole lease must have lost its instance, and not just the database. */
    synchronized boolean hasLastedALease() {
        long now = nanoTime.getAsLong();
        return !isBroken(now) && now - since >= leaseNanos;
    }

    /** A shorter gap leaves every healthy instance half of a lease for its heartbeats. */
    private boolean isBroken(long now) {
        return now - latest > leaseNanos / 2;
    }
}

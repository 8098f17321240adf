package io.warpline.executor;

/** Adds up a job's time on its device. It can be read while it runs, since a stopped job may end before its lane does. */
final class DeviceClock {
    private long countedNanos;
    private long changedAt;
    private double share;

    /** From now on the job has this fraction of a lane: all, its part of a batch's, or none. */
    synchronized void setShare(double fraction) {
        long now = System.nanoTime();
        countedNanos = nanosAt(now);
        changedAt = now;
        share = fraction;
    }

    synchronized long nanos() {
        return nanosAt(System.nanoTime());
    }

    private long nanosAt(long now) {
        return countedNanos + (long) Math.ceil(share * (now - changedAt));
    }
}

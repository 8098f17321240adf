package io.warpline.executor;

/**
 * A device's load at one moment.
 *
 * @param usedBytes what running jobs have reserved, and {@code residentBytes}
 * @param residentBytes the copies of stored tensors, and what kernels have derived from them
 */
public record DeviceStatus(
        int lanes,
        int runningJobs,
        int waitingJobs,
        long budgetBytes,
        long usedBytes,
        long residentBytes,
        boolean lost) {}

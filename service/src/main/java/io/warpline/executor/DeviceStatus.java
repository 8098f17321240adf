package io.warpline.executor;

/**
 * A device's load at one moment.
 *
 * @param usedBytes what running jobs have reserved, and {@code residentBytes}
 * @param residentBytes the copies of stored tensors, and what kernels have derived from them
 * @param replayBytes what lanes keep in order to replay jobs. It is not part of {@code usedBytes}, and gives way to any job.
 */
public record DeviceStatus(
        int lanes,
        int runningJobs,
        int waitingJobs,
        long budgetBytes,
        long usedBytes,
        long residentBytes,
        long replayBytes,
        boolean lost) {}

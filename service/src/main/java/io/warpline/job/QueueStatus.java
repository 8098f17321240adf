package io.warpline.job;

import java.time.Duration;

/**
 * The open background jobs of all tenants, and in a cluster of all instances.
 *
 * @param oldestQueued the time since the oldest job that is queued, and not blocked by its {@code after}, was accepted; zero if there is none
 */
public record QueueStatus(long queued, long running, Duration oldestQueued) {}

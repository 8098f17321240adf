package io.warpline;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * The {@code warpline.kernels.*} settings, for users' own kernels.
 *
 * @param tenants who may launch them; null for the default, which depends on who can reach the service
 * @param workers the most worker processes on one GPU
 * @param idleTime how long a worker outlives its last launch
 */
@ConfigurationProperties("warpline.kernels")
record KernelSettings(
        @Nullable Set<String> tenants,
        @DefaultValue("4") int workers,
        @DefaultValue("5m") Duration idleTime) {
    KernelSettings {
        Assert.isTrue(workers >= 1, "warpline.kernels.workers must be 1 or more");
        Assert.isTrue(idleTime.isPositive(), "warpline.kernels.idle-time must be above 0");
    }
}

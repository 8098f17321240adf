package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a stored tensor lasts.
 *
 * @param durable whether it is synced, and outlasts the process
 * @param ttl counted from the write; null for no end
 */
public record Retention(boolean durable, @Nullable Duration ttl) {
    public static final Retention LASTING = new Retention(true, null);

    private static final Duration MAX_TTL = Duration.ofDays(365_000);

    public Retention {
        if (ttl != null && (!ttl.isPositive() || ttl.compareTo(MAX_TTL) > 0)) {
            throw new Problem(
                            Code.INVALID_ARGUMENT,
                            "ttl must be above 0 and at most %d seconds; leave it out to keep the tensor."
                                    .formatted(MAX_TTL.toSeconds()))
                    .inField("ttl");
        }
    }
}

package io.warpline.store;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * One tenant's answers to requests that wrote only scratch tensors, by their idempotency keys. They end with the process, as
 * those tensors do. When they outgrow their room the oldest go, so that a prompt retry always finds its answer.
 */
final class RecentAnswers {
    private static final long MAX_BYTES =
            Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64);

    private record Kept(IdempotencyKeys.Recorded answer, Instant expiresAt, long bytes) {}

    private final SequencedMap<String, Kept> byKey = new LinkedHashMap<>();
    private long bytes;

    synchronized Optional<IdempotencyKeys.Recorded> find(String key, Instant now) {
        return Optional.ofNullable(byKey.get(key))
                .filter(kept -> now.isBefore(kept.expiresAt))
                .map(Kept::answer);
    }

    synchronized void add(String key, IdempotencyKeys.Recorded answer, Instant expiresAt, long size) {
        Kept expired = byKey.putLast(key, new Kept(answer, expiresAt, size));
        bytes += size - (expired == null ? 0 : expired.bytes);
        while (bytes > MAX_BYTES && byKey.size() > 1) {
            bytes -= byKey.pollFirstEntry().getValue().bytes;
        }
    }

    synchronized void expire(Instant now) {
        while (!byKey.isEmpty() && !now.isBefore(byKey.firstEntry().getValue().expiresAt)) {
            bytes -= byKey.pollFirstEntry().getValue().bytes;
        }
    }
}

package io.warpline.store;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * The answers to requests that wrote only scratch tensors, by their idempotency keys. They end with the process, as those
 * tensors do. When they outgrow their room, the tenant with the most loses its oldest, so that a prompt retry finds its answer.
 */
final class RecentAnswers {
    private static final long MAX_TENANT_BYTES = 16 << 20;
    private static final int HEAP_DIVISOR = 64;

    private record Kept(IdempotencyKeys.Recorded answer, Instant expiresAt, long bytes) {}

    /** One tenant's answers, oldest first. */
    private static final class Answers {
        final SequencedMap<String, Kept> byKey = new LinkedHashMap<>();
        long bytes;
    }

    private final long maxBytes;
    private final Map<String, Answers> tenants = new HashMap<>();
    private long bytes;

    RecentAnswers(long heapBytes) {
        maxBytes = heapBytes / HEAP_DIVISOR;
    }

    synchronized Optional<IdempotencyKeys.Recorded> find(String tenant, String key, Instant now) {
        return Optional.ofNullable(tenants.get(tenant))
                .map(answers -> answers.byKey.get(key))
                .filter(kept -> now.isBefore(kept.expiresAt))
                .map(Kept::answer);
    }

    synchronized void add(String tenant, String key, IdempotencyKeys.Recorded answer, Instant expiresAt, long size) {
        Answers own = tenants.computeIfAbsent(tenant, _ -> new Answers());
        Kept expired = own.byKey.putLast(key, new Kept(answer, expiresAt, size));
        count(own, size - (expired == null ? 0 : expired.bytes));
        while (own.bytes > MAX_TENANT_BYTES && own.byKey.size() > 1) {
            dropOldest(own);
        }
        while (bytes > maxBytes) {
            Answers most = Collections.max(tenants.values(), Comparator.comparingLong(answers -> answers.bytes));
            if (most.equals(own) && own.byKey.size() == 1) {
                return;
            }
            dropOldest(most);
        }
    }

    synchronized void expire(Instant now) {
        for (Answers answers : tenants.values()) {
            while (!answers.byKey.isEmpty()
                    && !now.isBefore(answers.byKey.firstEntry().getValue().expiresAt)) {
                dropOldest(answers);
            }
        }
    }

    private void dropOldest(Answers answers) {
        count(answers, -answers.byKey.pollFirstEntry().getValue().bytes);
    }

    private void count(Answers answers, long change) {
        answers.bytes += change;
        bytes += change;
    }
}

package io.warpline.backend.cuda.usercode;

import io.warpline.backend.cuda.usercode.Protocol.Outcome;
import io.warpline.primitive.user.KernelCode;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps what came of recent sources, within a size for each tenant and one for all. No tenant can tell what another has compiled. */
final class OutcomeCache {
    record Key(String tenant, KernelCode code, String architecture) {}

    private record Kept(Outcome outcome, long bytes) {}

    /** What an entry, a macro or a parameter takes beside its text. */
    private static final int OVERHEAD_BYTES = 256;

    private final long tenantLimit;
    private final long totalLimit;

    /** The least recently used is first. */
    private final Map<Key, Kept> kept = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<String, Long> tenantBytes = new HashMap<>();
    private long totalBytes;

    OutcomeCache(long tenantLimit, long totalLimit) {
        this.tenantLimit = tenantLimit;
        this.totalLimit = totalLimit;
    }

    synchronized @Nullable Outcome get(Key key) {
        Kept found = kept.get(key);
        return found == null ? null : found.outcome;
    }

    /** Adds the outcome of a key that is not kept yet. */
    synchronized void put(Key key, Outcome outcome) {
        long bytes = size(key.code) + size(outcome);
        kept.put(key, new Kept(outcome, bytes));
        count(key.tenant, bytes);
        evict(old -> old.tenant.equals(key.tenant), () -> tenantBytes.getOrDefault(key.tenant, 0L) > tenantLimit);
        evict(_ -> true, () -> totalBytes > totalLimit);
    }

    private void evict(Predicate<Key> mayGo, BooleanSupplier isOver) {
        Iterator<Map.Entry<Key, Kept>> entries = kept.entrySet().iterator();
        while (isOver.getAsBoolean()) {
            Map.Entry<Key, Kept> entry = entries.next();
            if (mayGo.test(entry.getKey())) {
                count(entry.getKey().tenant, -entry.getValue().bytes);
                entries.remove();
            }
        }
    }

    private void count(String tenant, long bytes) {
        totalBytes += bytes;
        tenantBytes.merge(tenant, bytes, (before, more) -> before + more == 0 ? null : before + more);
    }

    private static long size(KernelCode code) {
        return size(code.source())
                + size(Objects.requireNonNullElse(code.entry(), ""))
                + code.defines().entrySet().stream()
                        .mapToLong(define -> size(define.getKey()) + size(define.getValue()))
                        .sum();
    }

    private static long size(Outcome outcome) {
        return switch (outcome) {
            case Protocol.Compiled(var kernel) ->
                kernel.image().length
                        + size(kernel.ptx())
                        + size(kernel.log())
                        + size(kernel.symbol())
                        + size(kernel.signature().toString())
                        + (long) OVERHEAD_BYTES
                                * kernel.signature().parameters().size();
            case Protocol.Refused(var problem) ->
                size(problem.detail()) + size(problem.texts().getOrDefault("log", ""));
        };
    }

    private static long size(String text) {
        return OVERHEAD_BYTES + (long) Character.BYTES * text.length();
    }
}

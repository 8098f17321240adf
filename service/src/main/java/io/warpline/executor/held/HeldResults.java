package io.warpline.executor.held;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which results one device holds, and which go to the host when it needs room. They take at most half of its budget.
 * The tenant with the most loses its least recently used one first, so tenants end up with equal shares. The lock of the
 * device's queue guards it.
 */
public final class HeldResults {
    /** A smaller result is stored on the host, since it is downloaded for less than a later read would cost. */
    public static final long MIN_BYTES = 64 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(HeldResults.class);
    private static final int BUDGET_DIVISOR = 2;

    /** What one tenant holds. */
    private static final class Share {
        /** How to move each result that has been stored, least recently used first. */
        final SequencedMap<HeldResult, Runnable> evictable = new LinkedHashMap<>();

        long bytes;
    }

    final DeviceReader reader;
    private final long limitBytes;
    private final Consumer<Runnable> update;
    private final Consumer<HeldResult> onFree;
    private final Map<String, Share> shares = new HashMap<>();

    private long totalBytes;
    private boolean evicting;

    /**
     * Holds nothing yet.
     *
     * @param update makes a change under the queue's lock, and then has the queue look for work
     * @param onFree is told, under that lock, of a result whose last reference has gone
     */
    public HeldResults(long budgetBytes, DeviceReader reader, Consumer<Runnable> update, Consumer<HeldResult> onFree) {
        this.limitBytes = budgetBytes / BUDGET_DIVISOR;
        this.reader = reader;
        this.update = update;
        this.onFree = onFree;
    }

    /** Admits a result if it fits the limit and the free memory. If the limit is reached, an older one makes way for later ones. */
    public Optional<HeldResult> admit(String tenant, TensorType type, long freeBytes) {
        long bytes = type.bytes();
        if (totalBytes + bytes > limitBytes && bytes <= limitBytes) {
            evictOne(_ -> true, _ -> {});
        }
        if (totalBytes + bytes > limitBytes || bytes > freeBytes) {
            return Optional.empty();
        }
        count(tenant, bytes);
        return Optional.of(new HeldResult(this, tenant, type));
    }

    public long totalBytes() {
        return totalBytes;
    }

    /** Notes that a job reads it. */
    public void touch(HeldResult result) {
        Runnable move = shareOf(result.tenant()).evictable.remove(result);
        if (move != null) {
            shareOf(result.tenant()).evictable.putLast(result, move);
        }
    }

    /**
     * Begins to move one result to the host, unless another is on its way. The queue looks for work when that has ended.
     *
     * @param onFailure is told, on another thread, if the host has no room for it
     * @return false if none is on its way, and none passes the test
     */
    public boolean evictOne(Predicate<HeldResult> test, Consumer<Problem> onFailure) {
        if (!evicting) {
            shares.values().stream()
                    .sorted(Comparator.comparingLong(share -> -share.bytes))
                    .flatMap(share -> share.evictable.keySet().stream().filter(test).findFirst().stream())
                    .findFirst()
                    .ifPresent(victim -> evict(victim, onFailure));
        }
        return evicting;
    }

    private void evict(HeldResult victim, Consumer<Problem> onFailure) {
        Runnable move =
                Objects.requireNonNull(shareOf(victim.tenant()).evictable.remove(victim));
        evicting = true;
        Thread.ofPlatform().name("held-result-eviction").daemon().start(() -> {
            try {
                move.run();
            } catch (RuntimeException | Error failure) {
                onFailure.accept(asProblem(failure));
                if (victim.tryRetain()) {
                    allowEviction(victim, move);
                    victim.release();
                }
            } finally {
                update.accept(() -> evicting = false);
            }
        });
    }

    /** The result may be another tenant's, so the message says nothing of it. */
    private static Problem asProblem(Throwable failure) {
        if (!(failure instanceof Problem)) {
            LOG.error("A scratch tensor could not be moved off its device.", failure);
        }
        return new Problem(
                failure instanceof Problem problem ? problem.code() : Code.INTERNAL,
                "scratch tensors hold the device memory that the job needs, and could not be moved to the host; retry later.");
    }

    void allowEviction(HeldResult result, Runnable moveToHost) {
        update.accept(() -> shareOf(result.tenant()).evictable.putLast(result, moveToHost));
    }

    void free(HeldResult result) {
        update.accept(() -> {
            shareOf(result.tenant()).evictable.remove(result);
            count(result.tenant(), -result.type().bytes());
            onFree.accept(result);
        });
    }

    private void count(String tenant, long bytes) {
        totalBytes += bytes;
        shareOf(tenant).bytes += bytes;
    }

    private Share shareOf(String tenant) {
        return shares.computeIfAbsent(tenant, _ -> new Share());
    }
}

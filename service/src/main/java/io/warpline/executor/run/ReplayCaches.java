package io.warpline.executor.run;

import io.warpline.backend.Lane;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Consumer;

/**
 * Accounts for the {@link ReplayCache}s of one device's lanes. They can all be made again, so an idle one counts as free
 * memory, and is the first thing to go when a job needs room. The device's queue guards this with its lock.
 */
public final class ReplayCaches {
    /**
     * A job's hold on a cache.
     *
     * @param surplusBytes what the cache takes beyond the memory that the job was granted
     */
    public record Held(Lane lane, ReplayCache cache, long surplusBytes) {}

    private record Idle(ReplayCache cache, long bytes) {}

    /** The least recently used comes first. */
    private final SequencedMap<Lane, Idle> idle = new LinkedHashMap<>();

    private final Consumer<ReplayCache> discard;
    private long idleBytes;
    private long heldBytes;

    /** @param discard takes a cache that the books no longer count */
    public ReplayCaches(Consumer<ReplayCache> discard) {
        this.discard = discard;
    }

    public long totalBytes() {
        return idleBytes + heldBytes;
    }

    /** What running jobs hold beyond their grants, which can't be evicted. */
    public long heldBytes() {
        return heldBytes;
    }

    /** Gives a job its lane's cache, or a new one. */
    public Held take(Lane lane, long grantedBytes) {
        Idle found = idle.remove(lane);
        if (found == null) {
            return new Held(lane, new ReplayCache(), 0);
        }
        long surplus = Math.max(found.bytes - grantedBytes, 0);
        idleBytes -= found.bytes;
        heldBytes += surplus;
        return new Held(lane, found.cache, surplus);
    }

    /** Ends a hold, once the lane has drained. If the job lent its lane to another, that one's cache gives way. */
    public void keep(Held held) {
        heldBytes -= held.surplusBytes;
        Idle kept = new Idle(held.cache, held.cache.bytes());
        idleBytes += kept.bytes;
        Idle displaced = idle.putLast(held.lane, kept);
        if (displaced != null) {
            drop(displaced);
        }
    }

    /** Evicts idle caches until all that are left take at most this much. */
    public void shrinkTo(long bytes) {
        while (totalBytes() > bytes && !idle.isEmpty()) {
            drop(idle.pollFirstEntry().getValue());
        }
    }

    private void drop(Idle evicted) {
        idleBytes -= evicted.bytes;
        discard.accept(evicted.cache);
    }
}

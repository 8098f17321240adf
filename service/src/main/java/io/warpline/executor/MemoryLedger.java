package io.warpline.executor;

import io.warpline.backend.DeviceMemory;
import io.warpline.executor.Grant.Fill;
import io.warpline.executor.Grant.Lease;
import io.warpline.plan.Plan;
import io.warpline.primitive.Buffer;
import io.warpline.tensor.TensorSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for a device's memory: what is reserved for jobs, and which copies of stored tensors are resident. It
 * allocates nothing itself; lanes allocate what it grants and free what it discards. Its {@link DeviceQueue}'s lock
 * guards it.
 */
final class MemoryLedger {
    /** A copy that has to grow gets this fraction again to grow into, which makes appends linear overall. */
    private static final int GROWTH_DIVISOR = 4;

    /** A tensor that the device cannot hold twice cannot move to a larger copy, so its first copy gets this fraction. */
    private static final int FIRST_GROWTH_DIVISOR = 16;

    /**
     * What a job asks for one stored tensor: a copy that exists if {@code newCapacity} is 0, and else a new one.
     *
     * @param grows whether the tensor has outgrown the device's copy
     */
    private record Claim(
            Buffer buffer, TensorSource source, @Nullable Resident existing, long newCapacity, boolean grows) {
        /** The same claim on a new copy that is uploaded whole, so that the one which exists can be evicted first. */
        Claim fresh() {
            return new Claim(buffer, source, null, buffer.bytes(), grows);
        }

        Claim enlargedBy(long bytes) {
            return new Claim(buffer, source, existing, newCapacity + bytes, grows);
        }
    }

    private final long budgetBytes;
    /** The newest copy of each tensor, least recently used first. Other copies go when their last reader does. */
    private final SequencedMap<TensorSource.Key, Resident> current = new LinkedHashMap<>();

    private final List<DeviceMemory> discarded = new ArrayList<>();
    private final DerivedCopies derived = new DerivedCopies(discarded::add);
    private long workingBytes;
    private long residentBytes;

    MemoryLedger(long budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    long usedBytes() {
        return workingBytes + residentBytes();
    }

    /** The copies of stored tensors, and what has been derived from them. */
    long residentBytes() {
        return residentBytes + derived.totalBytes();
    }

    /** The memory that can be had without evicting the copy of a stored tensor. */
    private long freeBytes() {
        return budgetBytes - workingBytes - residentBytes - derived.heldBytes();
    }

    /** A new derived copy evicts nothing, and takes no memory that a lane has yet to free. */
    Optional<DerivedCopies.Copy> holdDerived(Resident source, Record recipe, long bytes) {
        return derived.hold(source, recipe, bytes, hasDiscarded() ? 0 : budgetBytes - usedBytes());
    }

    void releaseDerived(DerivedCopies.Copy copy, boolean written) {
        derived.release(copy, written);
    }

    boolean holds(TensorSource.Key key) {
        return current.containsKey(key);
    }

    /** Whether the device has every stored tensor that a plan reads, ready and in the version that it reads. */
    boolean isResident(Plan plan) {
        for (TensorSource source : plan.graph().stored().values()) {
            Resident newest = current.get(source.key());
            if (newest == null || newest.filling || newest.version != source.version()) {
                return false;
            }
        }
        return true;
    }

    /** Whether a loader is writing the copy of some tensor that a plan reads, so that the plan cannot be granted yet. */
    boolean isFillingFor(Plan plan) {
        return plan.graph().stored().values().stream()
                .map(source -> current.get(source.key()))
                .anyMatch(newest -> newest != null && newest.filling);
    }

    /** Promises memory that is free as things stand. */
    Optional<Grant> spare(long bytes) {
        if (usedBytes() + bytes > budgetBytes) {
            return Optional.empty();
        }
        workingBytes += bytes;
        return Optional.of(new Grant(bytes, List.of()));
    }

    /**
     * Promises a plan all that it needs at once, evicting idle copies for it, or changes nothing.
     *
     * @param alone whether no job is running, so that waiting would not help: then any plan within the budget is granted
     */
    Optional<Grant> grant(Plan plan, boolean alone) {
        List<Claim> claims = new ArrayList<>();
        for (var stored : plan.graph().stored().entrySet()) {
            Resident newest = current.get(stored.getValue().key());
            if (newest != null && newest.filling) {
                return Optional.empty();
            }
            claims.add(claim(stored.getKey(), stored.getValue(), newest));
        }
        long working = plan.workingBytes();
        if (alone && !fits(working, claims)) { // An earlier version may not fit beside its successor.
            claims.replaceAll(claim -> claim.newCapacity > 0 ? claim.fresh() : claim);
        }
        if (alone && !fits(working, claims)) { // The copies' spare capacity is all that can still be in the way.
            claims.replaceAll(Claim::fresh);
        }
        if (!fits(working, claims)) {
            return Optional.empty();
        }
        for (int i = 0; i < claims.size(); i++) {
            claims.set(i, claims.get(i).enlargedBy(spareCapacity(claims.get(i), working, claims)));
        }
        evictFor(working, claims);
        workingBytes += working;
        List<Lease> leases = claims.stream().map(this::lease).toList();
        derived.shrinkTo(budgetBytes - workingBytes - residentBytes);
        return Optional.of(new Grant(working, leases));
    }

    private static Claim claim(Buffer buffer, TensorSource source, @Nullable Resident newest) {
        long bytes = buffer.bytes();
        if (newest != null && newest.version == source.version()) {
            return new Claim(buffer, source, newest, 0, false);
        }
        if (newest == null || newest.version > source.version() || !source.hasChangesSince(newest.version)) {
            return new Claim(buffer, source, null, bytes, false);
        }
        if (bytes > newest.capacity) {
            return new Claim(buffer, source, newest, bytes, true);
        }
        return new Claim(buffer, source, newest, newest.readers == 0 ? 0 : newest.capacity, false);
    }

    /**
     * How much more than it needs a new copy gets, for rows that are appended later. It never takes more than half of
     * what the job leaves, since a later job that needed that memory would have to upload the tensor again.
     */
    private long spareCapacity(Claim claim, long working, List<Claim> claims) {
        long bytes = claim.buffer.bytes();
        long free = freeAfter(working, claims);
        if (claim.grows) {
            long available = free + evictableBytes(claims);
            long freedByTheMove = claim.existing == null ? 0 : claim.existing.capacity;
            return Math.min(bytes / GROWTH_DIVISOR, Math.min(available, (available + freedByTheMove) / 2));
        }
        if (claim.existing == null && 2 * bytes + working > budgetBytes) {
            return Math.clamp(freeAfterEviction(free, claims) / 2, 0, bytes / FIRST_GROWTH_DIVISOR);
        }
        return 0;
    }

    /** The memory that would be free with these claims granted and nothing evicted. It may be negative. */
    private long freeAfter(long working, List<Claim> claims) {
        long free = freeBytes() - working;
        for (Claim claim : claims) {
            free -= claim.newCapacity;
        }
        return free;
    }

    private long freeAfterEviction(long free, List<Claim> claims) {
        return free + capacity(victims(-free, claims));
    }

    private boolean fits(long working, List<Claim> claims) {
        long free = freeAfter(working, claims);
        return free >= 0 || freeAfterEviction(free, claims) >= 0;
    }

    private void evictFor(long working, List<Claim> claims) {
        victims(-freeAfter(working, claims), claims).forEach(victim -> forget(victim.key));
    }

    private long evictableBytes(List<Claim> claims) {
        return capacity(victims(Long.MAX_VALUE, claims));
    }

    /** The idle copies to evict for {@code bytes}, least recently used first: all of them, if they hold less. */
    private List<Resident> victims(long bytes, List<Claim> claims) {
        List<Resident> victims = new ArrayList<>();
        long missing = bytes;
        for (Resident resident : current.values()) {
            if (missing <= 0) {
                break;
            }
            if (resident.readers == 0 && claims.stream().noneMatch(claim -> resident.equals(claim.existing))) {
                victims.add(resident);
                missing -= resident.capacity;
            }
        }
        return victims;
    }

    private static long capacity(List<Resident> residents) {
        return residents.stream().mapToLong(resident -> resident.capacity).sum();
    }

    private Lease lease(Claim claim) {
        TensorSource source = claim.source;
        Resident base = claim.existing;
        Resident resident =
                base != null && claim.newCapacity == 0 ? base : new Resident(source.key(), claim.newCapacity);
        residentBytes += claim.newCapacity;
        resident.readers++;
        Fill fill = null;
        if (base == null || base.version != source.version()) {
            fill = base == null ? new Fill(null, 0, 0) : new Fill(base, base.version, base.bytes);
            if (base != null) {
                base.readers++;
            }
            derived.dropAllOf(resident);
            resident.filling = true;
            resident.version = source.version();
            resident.bytes = claim.buffer.bytes();
        }
        Resident newest = current.get(source.key());
        if (newest == null || newest.version <= resident.version) {
            forget(source.key());
            current.putLast(source.key(), resident);
        }
        return new Lease(claim.buffer, source, resident, fill);
    }

    /** Records that a lease's copy now holds its version, so that other jobs may read it. */
    void filled(Lease lease) {
        lease.resident().filling = false;
        if (lease.fill() instanceof Fill(Resident base, long _, long _) && base != null) {
            leave(base);
        }
    }

    /** Takes back a grant, once its lane has drained. A copy that was left half written is dropped. */
    void release(Grant grant) {
        workingBytes -= grant.workingBytes();
        for (Lease lease : grant.leases()) {
            Resident resident = lease.resident();
            if (resident.filling) {
                current.remove(resident.key, resident);
                filled(lease);
            }
            leave(resident);
        }
    }

    private void leave(Resident resident) {
        resident.readers--;
        discardIfUnused(resident);
    }

    /** Drops the copy of a tensor, as soon as nobody reads it. */
    void forget(TensorSource.Key key) {
        Resident resident = current.remove(key);
        if (resident != null) {
            discardIfUnused(resident);
        }
    }

    private void discardIfUnused(Resident resident) {
        if (resident.readers == 0 && !resident.equals(current.get(resident.key))) {
            derived.dropAllOf(resident);
            residentBytes -= resident.capacity;
            if (resident.memory.bytes() > 0) {
                discarded.add(resident.memory);
            }
        }
    }

    boolean hasDiscarded() {
        return !discarded.isEmpty();
    }

    /** Memory that the books no longer count, for a lane to free before it allocates. */
    List<DeviceMemory> takeDiscarded() {
        List<DeviceMemory> taken = List.copyOf(discarded);
        discarded.clear();
        return taken;
    }
}

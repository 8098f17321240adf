package io.warpline.store.tensor;

import static java.util.stream.Collectors.toSet;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Content;
import io.warpline.store.scratch.ScratchBytes;
import io.warpline.store.scratch.ScratchPiece;
import io.warpline.store.scratch.ScratchSpace;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The scratch tensors of this process, of which the database knows nothing. {@link TensorStore} reads and writes them by
 * name, beside the durable ones. This has what applies to them alone, and so can never touch a durable tensor.
 */
public final class ScratchStore {
    /** The records of scratch tensors get this fraction of the heap, beside the part that requests share. */
    private static final int HEAP_DIVISOR = 16;

    /** One tenant's table, and what its writes that are under way will add to it. */
    private record Tenant(ScratchTable table, AtomicLong stagedBytes, AtomicLong stagedHeapBytes) {}

    private final InstantSource clock;
    private final Consumer<TensorSource.Key> onDiscard;
    private final long heapLimit = Runtime.getRuntime().maxMemory() / HEAP_DIVISOR;
    private final Map<String, Tenant> tenants = new ConcurrentHashMap<>();
    private volatile ScratchSpace space;

    /** @param onDiscard told when a tensor is deleted, expires or is replaced whole */
    public ScratchStore(ScratchSpace space, InstantSource clock, Consumer<TensorSource.Key> onDiscard) {
        this.space = space;
        this.clock = clock;
        this.onDiscard = onDiscard;
    }

    /** Keeps the bytes of later writes there. */
    public void use(ScratchSpace another) {
        space = another;
    }

    public ScratchSpace space() {
        return space;
    }

    ScratchTable table(String tenant) {
        return tenant(tenant).table;
    }

    private Tenant tenant(String name) {
        return tenants.computeIfAbsent(
                name, _ -> new Tenant(new ScratchTable(onDiscard), new AtomicLong(), new AtomicLong()));
    }

    /** How many there are, of all tenants. */
    public long count() {
        return tenants.values().stream()
                .mapToLong(tenant -> tenant.table.size())
                .sum();
    }

    /** What a tenant's count for in its quota. */
    public long heldBy(String tenant) {
        Tenant known = tenants.get(tenant);
        return known == null ? 0 : known.table.quotaBytes();
    }

    /** As {@link #heldBy}, for each tenant that has any. */
    public Map<String, Long> heldByEach() {
        Map<String, Long> held = new HashMap<>();
        tenants.forEach((name, tenant) -> held.put(name, tenant.table.quotaBytes()));
        held.values().removeIf(bytes -> bytes == 0);
        return held;
    }

    /** What a tenant's writes that are under way will count for. */
    long stagedBy(String tenant) {
        return tenant(tenant).stagedBytes.get();
    }

    /** What some of a tenant's count for. */
    long roomOf(String tenant, Set<String> names) {
        return table(tenant).peek(names).stream()
                .mapToLong(ScratchTensor::quotaBytes)
                .sum();
    }

    /**
     * Counts a write that is under way, until the action that this returns is first run.
     *
     * @param replaced the names of the tensors whose room it may count on
     * @throws Problem if the tenant's share of the heap has no room for its records
     */
    Runnable countStaged(String name, long bytes, long heapBytes, Set<String> replaced) {
        Tenant tenant = tenant(name);
        long credit = tenant.table.peek(replaced).stream()
                .mapToLong(ScratchTensor::heapBytes)
                .sum();
        long wanted = tenant.table.heapBytes() - credit + tenant.stagedHeapBytes.addAndGet(heapBytes);
        tenant.stagedBytes.addAndGet(bytes);
        AtomicInteger runs = new AtomicInteger();
        Runnable uncount = () -> {
            if (runs.getAndIncrement() == 0) {
                tenant.stagedBytes.addAndGet(-bytes);
                tenant.stagedHeapBytes.addAndGet(-heapBytes);
            }
        };
        if (heapBytes > credit && wanted > heapShare(name)) {
            uncount.run();
            throw new Problem(
                    Code.QUOTA_FULL,
                    "you hold %d scratch tensors, and the service has no room for the records of more; delete some, or store them durably."
                            .formatted(tenant.table.size()));
        }
        return uncount;
    }

    /** The tenants that hold any get equal shares. */
    private long heapShare(String name) {
        long others = tenants.entrySet().stream()
                .filter(other ->
                        !other.getKey().equals(name) && other.getValue().table.heapBytes() > 0)
                .count();
        return heapLimit / (others + 1);
    }

    /** Has those under a prefix that have a {@code ttl} expire that long from now, and says how many they are. */
    public int renew(String tenant, String prefix, Duration ttl) {
        Instant now = clock.instant();
        return table(tenant).renew(prefix, now, now.plus(ttl).truncatedTo(ChronoUnit.MILLIS));
    }

    /** Deletes those of these names that exist, and says how many they were. */
    public int drop(String tenant, Set<String> names) {
        return remove(table(tenant), names, _ -> true);
    }

    /** Deletes those under a prefix, and says how many they were. */
    public int dropAll(String tenant, String prefix) {
        return removeAll(table(tenant), prefix, _ -> true);
    }

    /** Frees those that have expired. Readers stopped seeing them when they did. */
    void expire() {
        Instant now = clock.instant();
        tenants.values().forEach(tenant -> removeAll(tenant.table, "", info -> info.hasExpired(now)));
    }

    /** Frees them all, when the store closes. */
    public void clear() {
        tenants.keySet().forEach(tenant -> dropAll(tenant, ""));
    }

    private int removeAll(ScratchTable table, String prefix, Predicate<TensorInfo> unwanted) {
        Set<String> names = table.list(prefix, "", unwanted, Integer.MAX_VALUE).stream()
                .map(info -> info.key().name())
                .collect(toSet());
        return remove(table, names, unwanted);
    }

    /** The count leaves out those that had expired. */
    private int remove(ScratchTable table, Set<String> names, Predicate<TensorInfo> unwanted) {
        Instant now = clock.instant();
        AtomicInteger living = new AtomicInteger();
        table.change(names, change -> {
            for (String name : names) {
                change.find(name).map(ScratchTensor::info).filter(unwanted).ifPresent(info -> {
                    change.remove(name);
                    living.addAndGet(info.hasExpired(now) ? 0 : 1);
                });
            }
        });
        return living.get();
    }

    /** Rewrites a tensor's older pieces as one, if that is due, and says whether it was. It changes no version. */
    boolean merge(ScratchTensor tensor) {
        Optional<ScratchPiece> due = tensor.piece().dueForMerge();
        if (due.isEmpty()) {
            return false;
        }
        TensorSource.Key key = tensor.key();
        TensorType flat = new TensorType(DType.UINT8, Shape.of(due.get().tensorBytes()));
        ScratchBytes bytes =
                space.write(key.tenant(), new Content(flat, (at, into) -> tensor.copy(due.get(), at, into)));
        ScratchPiece merged = ScratchPiece.whole(due.get().version(), bytes);
        bytes.release();
        try {
            table(key.tenant())
                    .change(
                            Set.of(key.name()),
                            change -> change.find(key.name())
                                    .filter(current -> current.piece().firstVersion()
                                            == tensor.piece().firstVersion())
                                    .ifPresent(current -> change.put(new ScratchTensor(
                                            current.info(),
                                            current.columnNames(),
                                            current.piece().rebasedOn(merged)))));
        } finally {
            merged.release();
        }
        return true;
    }
}

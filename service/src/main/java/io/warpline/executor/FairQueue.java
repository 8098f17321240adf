package io.warpline.executor;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A queue of jobs that serves tenants round-robin, and each tenant's jobs oldest first. The job at the head stays there
 * until it is removed, so it can wait there for memory.
 */
final class FairQueue {
    private final SequencedMap<String, SequencedSet<Task>> byTenant = new LinkedHashMap<>();
    private int size;

    int size() {
        return size;
    }

    @Nullable
    Task first() {
        return size == 0 ? null : byTenant.firstEntry().getValue().getFirst();
    }

    @Nullable
    Task first(Predicate<Task> test) {
        return byTenant.values().stream()
                .flatMap(SequencedSet::stream)
                .filter(test)
                .findFirst()
                .orElse(null);
    }

    @Nullable
    Task firstOfAnotherTenant(String tenant) {
        for (var own : byTenant.entrySet()) {
            if (!own.getKey().equals(tenant)) {
                return own.getValue().getFirst();
            }
        }
        return null;
    }

    /** Each tenant's oldest job, in turn. */
    List<Task> firstOfEachTenant() {
        return size == 0
                ? List.of()
                : byTenant.values().stream().map(SequencedSet::getFirst).toList();
    }

    List<Task> all() {
        return byTenant.values().stream().flatMap(SequencedSet::stream).toList();
    }

    List<Task> of(String tenant) {
        SequencedSet<Task> own = byTenant.get(tenant);
        return own == null ? List.of() : List.copyOf(own);
    }

    void add(Task task) {
        byTenant.computeIfAbsent(task.tenant(), _ -> new LinkedHashSet<>()).add(task);
        size++;
    }

    /** Makes it this job's turn. */
    void addFirst(Task task) {
        SequencedSet<Task> own = byTenant.getOrDefault(task.tenant(), new LinkedHashSet<>());
        own.addFirst(task);
        byTenant.putFirst(task.tenant(), own);
        size++;
    }

    /** Returns whether the job was here. If it was its tenant's first, that tenant has had its turn. */
    boolean remove(Task task) {
        SequencedSet<Task> own = byTenant.get(task.tenant());
        boolean wasFirst = own != null && task.equals(own.getFirst());
        if (own == null || !own.remove(task)) {
            return false;
        }
        size--;
        if (own.isEmpty()) {
            byTenant.remove(task.tenant());
        } else if (wasFirst) {
            byTenant.putLast(task.tenant(), own);
        }
        return true;
    }

    /** The job that should give its place in a full line to a tenant: the newest of whoever would still have as many. */
    Optional<Task> yieldingTo(String tenant) {
        SequencedSet<Task> own = byTenant.get(tenant);
        int wanted = own == null ? 1 : own.size() + 1;
        return byTenant.values().stream()
                .max(Comparator.comparingInt(SequencedSet::size))
                .filter(longest -> longest.size() > wanted)
                .map(SequencedSet::getLast);
    }
}

package io.warpline.backend.cuda.compile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A bounded cache of values that must be released, and never while they are in use. Each is loaded once, however many
 * threads ask, and neither loading nor releasing holds up the other keys. Every launch uses it, so a hit takes no lock.
 */
final class RefCountedCache<K, V> {
    private static final int EVICTED = -1;

    private static final class Entry<V> {
        final AtomicInteger users = new AtomicInteger();
        volatile long lastUse;
        volatile @Nullable V value;
    }

    private record Candidate<K, V>(K key, Entry<V> entry, long lastUse) {}

    private final Map<K, Entry<V>> entries = new ConcurrentHashMap<>();
    private final AtomicLong uses = new AtomicLong();
    private final int capacity;
    private final Function<K, V> loader;
    private final Consumer<List<V>> releaser;

    /** @param releaser takes the least recently used quarter at a time, since releasing may have to wait for the GPU */
    RefCountedCache(int capacity, Function<K, V> loader, Consumer<List<V>> releaser) {
        this.capacity = capacity;
        this.loader = loader;
        this.releaser = releaser;
    }

    void use(K key, Consumer<V> work) {
        Entry<V> entry = acquire(key);
        try {
            V value = entry.value;
            if (value == null) {
                makeRoom();
                value = load(key, entry);
            }
            work.accept(value);
        } finally {
            entry.users.decrementAndGet();
        }
    }

    /** Loads the value if need be, and keeps it, past the capacity if it must, until {@link #release}. */
    void retain(K key) {
        use(key, _ -> Objects.requireNonNull(entries.get(key)).users.incrementAndGet());
    }

    void release(K key) {
        Objects.requireNonNull(entries.get(key)).users.decrementAndGet();
    }

    /** Whether the value is loaded. If so, it counts as just used. */
    boolean has(K key) {
        Entry<V> entry = entries.get(key);
        if (entry == null || entry.value == null) {
            return false;
        }
        entry.lastUse = uses.incrementAndGet();
        return true;
    }

    private Entry<V> acquire(K key) {
        while (true) {
            Entry<V> known = entries.get(key);
            Entry<V> entry = known != null ? known : entries.computeIfAbsent(key, _ -> new Entry<>());
            if (entry.users.getAndUpdate(users -> users == EVICTED ? users : users + 1) != EVICTED) {
                entry.lastUse = uses.incrementAndGet();
                return entry;
            }
            entries.remove(key, entry);
        }
    }

    private V load(K key, Entry<V> entry) {
        synchronized (entry) {
            V value = entry.value;
            if (value == null) {
                value = loader.apply(key);
                entry.value = value;
            }
            return value;
        }
    }

    private void makeRoom() {
        if (entries.size() <= capacity) {
            return;
        }
        List<Candidate<K, V>> oldestFirst = new ArrayList<>();
        entries.forEach((key, entry) -> oldestFirst.add(new Candidate<>(key, entry, entry.lastUse)));
        oldestFirst.sort(Comparator.comparingLong(Candidate::lastUse));
        List<V> evicted = new ArrayList<>();
        for (Candidate<K, V> next : oldestFirst) {
            if (entries.size() > capacity - capacity / 4 && next.entry.users.compareAndSet(0, EVICTED)) {
                entries.remove(next.key, next.entry);
                V value = next.entry.value;
                if (value != null) {
                    evicted.add(value);
                }
            }
        }
        if (!evicted.isEmpty()) {
            releaser.accept(evicted);
        }
    }

    List<V> values() {
        return entries.values().stream()
                .map(it -> it.value)
                .filter(Objects::nonNull)
                .toList();
    }
}

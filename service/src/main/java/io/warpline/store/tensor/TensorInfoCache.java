package io.warpline.store.tensor;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.store.db.Database;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Caches the records of tensors by name, until the next write to the database. A small job on a stored tensor would
 * otherwise spend much of its time in queries.
 */
final class TensorInfoCache {
    private static final int MAX_ENTRIES = 1024;
    private static final int MAX_NAMES = 8;

    /** The records at one tick, those that have expired included. */
    record Result(long tick, List<TensorInfo> infos) {}

    private record Query(String tenant, Set<String> names) {}

    private record Entry(OptionalLong generation, Result found) {}

    private final Database database;
    private final Cache<Query, Entry> cache = Caffeine.newBuilder()
            .maximumSize(MAX_ENTRIES)
            .executor(Runnable::run)
            .build();

    TensorInfoCache(Database database) {
        this.database = database;
    }

    Result find(String tenant, Set<String> names) {
        // Taken before the read, so that a write which comes between them outdates the entry.
        OptionalLong generation = database.generation();
        Query query = new Query(tenant, Set.copyOf(names));
        Entry entry = cache.getIfPresent(query);
        if (entry != null && entry.generation.equals(generation)) {
            return entry.found;
        }
        Result found = database.read(tx -> read(tx, query));
        if (generation.isPresent() && names.size() <= MAX_NAMES && found.infos.size() == names.size()) {

            cache.put(query, new Entry(generation, found));
        }
        return found;
    }

    private static Result read(Transaction tx, Query query) {
        return new Result(
                TensorRecords.lastTick(tx, query.tenant),
                query.names.stream()
                        .map(name -> new TensorSource.Key(query.tenant, name))
                        .flatMap(key -> TensorRecords.find(tx, key, Instant.EPOCH).stream())
                        .toList());
    }
}

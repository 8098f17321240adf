package io.warpline.store.tensor;

import io.warpline.store.db.Database;
import io.warpline.store.db.QueryCache;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Caches the records of tensors by name, until the next write to the database. */
final class TensorInfoCache {
    /** The records at one tick, those that have expired included. */
    record Result(long tick, List<TensorInfo> infos) {}

    private record Query(String tenant, Set<String> names) {}

    private final QueryCache<Query, Result> cache;

    TensorInfoCache(Database database) {
        cache = new QueryCache<>(
                database,
                TensorInfoCache::read,
                (query, found) -> found.infos.size() == query.names.size(),
                query -> query.names.size());
    }

    Result find(String tenant, Set<String> names) {
        return cache.find(new Query(tenant, Set.copyOf(names)));
    }

    /** The records as a transaction sees them, with no cache. */
    static Result read(Transaction tx, String tenant, Set<String> names) {
        return read(tx, new Query(tenant, names));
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

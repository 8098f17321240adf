package io.warpline.store.db;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;

/**
 * Caches the answers to one kind of query, until the next write to the database. A small job on something stored would
 * otherwise spend much of its time in queries. In a cluster it caches nothing, since other instances write too.
 */
public final class QueryCache<Q, A> {
    private static final int MAX_RECORDS = 8192;

    private record Entry<A>(OptionalLong generation, A answer) {}

    private final Database database;
    private final BiFunction<Transaction, Q, A> read;
    private final BiPredicate<Q, A> isComplete;
    private final Cache<Q, Entry<A>> cache;

    /**
     * @param isComplete whether a query found all that it named. Only then is it kept, since only stored names are
     *     known to be short.
     * @param records how many records a query names
     */
    public QueryCache(
            Database database,
            BiFunction<Transaction, Q, A> read,
            BiPredicate<Q, A> isComplete,
            ToIntFunction<Q> records) {
        this.database = database;
        this.read = read;
        this.isComplete = isComplete;
        this.cache = Caffeine.newBuilder()
                .maximumWeight(MAX_RECORDS)
                .<Q, Entry<A>>weigher((query, _) -> records.applyAsInt(query))
                .executor(Runnable::run)
                .build();
    }

    public A find(Q query) {
        // Taken before the read, so that a write which comes between them outdates the entry.
        OptionalLong generation = database.generation();
        Entry<A> entry = cache.getIfPresent(query);
        if (entry != null && entry.generation.equals(generation)) {
            return entry.answer;
        }
        A answer = database.read(tx -> read.apply(tx, query));
        if (generation.isPresent() && isComplete.test(query, answer)) {
            cache.put(query, new Entry<>(generation, answer));
        }
        return answer;
    }
}

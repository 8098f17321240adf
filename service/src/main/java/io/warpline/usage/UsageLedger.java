package io.warpline.usage;

import io.warpline.store.PeriodicTasks;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import java.time.Duration;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each tenant's usage by day. This process holds its own totals in memory and saves those that have changed, in
 * rows that no other process writes. So a save that fails, or whose outcome is unknown, is simply made again.
 */
public final class UsageLedger implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UsageLedger.class);

    /** This is also the most that a crash can lose. */
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

    private record Key(String tenant, long day) {}

    /** This process's totals for every day from {@code firstDay} on. Those of earlier days are in the database. */
    private record Totals(long firstDay, Map<Key, Usage> byKey) {}

    private final UsageCounters counters;
    private final Database database;
    private final InstantSource clock;
    private final String process = UUID.randomUUID().toString();
    private final PeriodicTasks saving = new PeriodicTasks();

    private final Map<Key, Usage> totals = new HashMap<>();
    private final Map<Key, Usage> unsaved = new HashMap<>();
    private long firstDay;

    /** Held for a whole save, so that older totals never overwrite newer ones. */
    private final Object saveLock = new Object();

    public UsageLedger(UsageCounters counters, Database database, InstantSource clock) {
        this.counters = counters;
        this.database = database;
        this.clock = clock;
    }

    public UsageLedger start() {
        saving.repeat("saving of usage", SAVE_INTERVAL, this::save);
        return this;
    }

    public LocalDate today() {
        return LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC);
    }

    /**
     * Each tenant's days that had any use, both ends included. This process's share is up to date, saved or not.
     *
     * @param tenant null for all of them
     */
    public Map<String, SortedMap<LocalDate, Usage>> read(@Nullable String tenant, LocalDate from, LocalDate to) {
        Map<String, SortedMap<LocalDate, Usage>> found = new HashMap<>();
        BiConsumer<Key, Usage> add = (key, usage) -> found.computeIfAbsent(key.tenant, _ -> new TreeMap<>())
                .merge(LocalDate.ofEpochDay(key.day), usage, Usage::plus);
        Totals own = currentTotals();
        own.byKey.forEach((key, usage) -> {
            if ((tenant == null || tenant.equals(key.tenant))
                    && key.day >= from.toEpochDay()
                    && key.day <= to.toEpochDay()) {
                add.accept(key, usage);
            }
        });
        database.read(tx -> readOtherRows(tx, tenant, from, to, own.firstDay)).forEach(add);
        return found;
    }

    private Map<Key, Usage> readOtherRows(
            Transaction tx, @Nullable String tenant, LocalDate from, LocalDate to, long firstOwnDay) {
        Map<Key, Usage> sums = new HashMap<>();
        tx.sql("select tenant, day, sum(jobs), sum(device_nanos), sum(bytes_in), sum(bytes_out) from daily_usage"
                        + " where day between :from and :to and (process <> :process or day < :firstOwnDay)"
                        + (tenant == null ? "" : " and tenant = :tenant")
                        + " group by tenant, day")
                .param("from", from.toEpochDay())
                .param("to", to.toEpochDay())
                .param("process", process)
                .param("firstOwnDay", firstOwnDay)
                .param("tenant", tenant)
                .query(row -> {
                    sums.put(
                            new Key(row.getString(1), row.getLong(2)),
                            new Usage(row.getLong(3), row.getLong(4), row.getLong(5), row.getLong(6)));
                });
        return sums;
    }

    private synchronized Totals currentTotals() {
        collect();
        return new Totals(firstDay, Map.copyOf(totals));
    }

    /** Adds the counters to today's totals. A clock that is set back does not reopen a day that has left memory. */
    private synchronized void collect() {
        long day = Math.max(today().toEpochDay(), firstDay);
        counters.drain().forEach((tenant, used) -> {
            Key key = new Key(tenant, day);
            unsaved.put(key, totals.merge(key, used, Usage::plus));
        });
    }

    void save() {
        synchronized (saveLock) {
            Map<Key, Usage> changed = changedTotals();
            if (!changed.isEmpty()) {
                // On a full disk this kind is refused, and leaves the reserved space to deletes.
                database.change(Write.SCRATCH, tx -> changed.forEach((key, total) -> write(tx, key, total)));
                markSaved(changed);
            }
        }
    }

    private synchronized Map<Key, Usage> changedTotals() {
        collect();
        return Map.copyOf(unsaved);
    }

    private synchronized void markSaved(Map<Key, Usage> saved) {
        saved.forEach(unsaved::remove);
        if (unsaved.isEmpty()) {
            firstDay = Math.max(today().toEpochDay(), firstDay);
            totals.keySet().removeIf(key -> key.day < firstDay);
        }
    }

    private void write(Transaction tx, Key key, Usage total) {
        tx.sql("""
                        insert into daily_usage (tenant, day, process, jobs, device_nanos, bytes_in, bytes_out)
                        values (?, ?, ?, ?, ?, ?, ?)
                        on conflict (tenant, day, process) do update set jobs = excluded.jobs,
                            device_nanos = excluded.device_nanos, bytes_in = excluded.bytes_in, bytes_out = excluded.bytes_out""")
                .params(key.tenant, key.day, process)
                .params(total.jobs(), total.deviceNanos(), total.bytesIn(), total.bytesOut())
                .update();
    }

    @Override
    public void close() {
        saving.close();
        try {
            save();
        } catch (RuntimeException failure) {
            LOG.warn("The latest usage could not be saved, and is lost: {}", failure.getMessage());
        }
    }
}

package io.warpline.store.blob;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The garbage collector of blobs. A file is removed only after a synced commit has marked its blob dead, so no crash
 * can bring back a reference to it. A file that the database does not know is never touched.
 */
public final class Sweeper {
    /** Rows in one transaction, so that writers get their turn. */
    private static final int BATCH = 256;

    private static final Duration RETRY_OF_REFUSED = Duration.ofMinutes(10);
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

    private final Database database;
    private final BlobFiles files;
    private final Runnable releaseUnused;
    private final Runnable beforeRemoval;
    private final String deadQuery;
    private final Queue<String> abandoned = new ConcurrentLinkedQueue<>();

    /** The dead blobs whose removal was lately refused. They are passed over, so that they hold up no others. */
    private final Set<String> refused = Collections.newSetFromMap(Caffeine.newBuilder()
            .expireAfterWrite(RETRY_OF_REFUSED)
            .<String, Boolean>build()
            .asMap());

    /**
     * @param releaseUnused runs early in each sweep, so that owners can {@linkplain Blobs#release release} blobs
     * @param beforeRemoval runs before the files of dead blobs are removed, and may forbid that by throwing
     */
    public Sweeper(Database database, BlobFiles files, Runnable releaseUnused, Runnable beforeRemoval) {
        this.database = database;
        this.files = files;
        this.releaseUnused = releaseUnused;
        this.beforeRemoval = beforeRemoval;
        this.deadQuery = database.blobOwners().stream()
                .map(column -> " and not exists (select 1 from %s where %s = blobs.path)"
                        .formatted(column.table(), column.name()))
                .collect(Collectors.joining(
                        "", "select path from blobs where state <> 'live' and state = 'dead'", " limit ?"));
    }

    /** Queues a blob whose writer gave up. The next sweep marks it dead, unless it went live after all. */
    void abandon(String path) {
        abandoned.add(path);
    }

    public synchronized void sweep() {
        markAbandonedDead();
        releaseUnused.run();
        removeDeadBlobs();
    }

    private void markAbandonedDead() {
        for (String path = abandoned.peek(); path != null; path = abandoned.peek()) {
            String pending = path;
            // If the write outlasted its row, the row is made again, so that the file does not stay for ever.
            database.change(Write.FREEING, tx -> tx.sql("""
                    insert into blobs (path, tenant, state, bytes, block_bytes, staged_at) values (?, '', 'dead', 0, 0, 0)
                    on conflict (path) do update set state = 'dead' where blobs.state = 'pending'""").param(pending).update());
            abandoned.remove();
        }
    }

    /** Marks as dead the blobs that have been pending since before a time, because their writers are taken to have died. */
    public void markOrphansDead(long beforeMillis) {
        // The first condition on the state lets the query use the partial index.
        String orphaned = "state <> 'live' and state = 'pending' and staged_at < ?";
        if (database.read(
                tx -> tx.isTrue("select exists (select 1 from blobs where " + orphaned + ")", beforeMillis))) {
            database.change(
                    Write.FREEING,
                    tx -> tx.sql("update blobs set state = 'dead' where " + orphaned)
                            .param(beforeMillis)
                            .update());
        }
    }

    private void removeDeadBlobs() {
        while (true) {
            List<String> dead = database
                    .read(tx -> tx.sql(deadQuery)
                            .param(BATCH + refused.size())
                            .query((row, number) -> row.getString("path"))
                            .list())
                    .stream()
                    .filter(path -> !refused.contains(path))
                    .limit(BATCH)
                    .toList();
            if (dead.isEmpty() || !database.unlessBackingUp(() -> removeFiles(dead))) {
                return;
            }
            List<String> removed =
                    dead.stream().filter(path -> !refused.contains(path)).toList();
            if (!removed.isEmpty()) {
                database.change(
                        Write.BOOKKEEPING,
                        tx -> tx.sql("delete from blobs where path in (:paths)")
                                .param("paths", removed)
                                .update());
            }
        }
    }

    private void removeFiles(List<String> dead) {
        beforeRemoval.run();
        try {
            files.remove(dead);
        } catch (NotRemovedException some) {
            refused.addAll(some.paths());
            LOG.warn("Of the blobs that are no longer used, {}. They will be tried again.", some.getMessage());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

package io.warpline.store.blob;

import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/**
 * The garbage collector of blobs. A file is removed only after a synced commit has marked its blob dead, so no crash
 * can bring back a reference to it. A file that the database does not know is never touched.
 */
public final class Sweeper {
    /** Rows in one transaction, so that writers get their turn. */
    private static final int BATCH = 256;

    private final Database database;
    private final BlobFiles files;
    private final Runnable releaseUnused;
    private final Runnable beforeRemoval;
    private final String deadQuery;
    private final Queue<String> abandoned = new ConcurrentLinkedQueue<>();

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
                        "", "select path from blobs where state <> 'live' and state = 'dead'", " limit " + BATCH));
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
            List<String> dead = database.read(tx -> tx.sql(deadQuery)
                    .query((row, number) -> row.getString("path"))
                    .list());
            if (dead.isEmpty() || !database.unlessBackingUp(() -> removeFiles(dead))) {
                return;
            }
            database.change(
                    Write.BOOKKEEPING,
                    tx -> tx.sql("delete from blobs where path in (:paths)")
                            .param("paths", dead)
                            .update());
        }
    }

    private void removeFiles(List<String> dead) {
        beforeRemoval.run();
        try {
            files.remove(dead);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

package io.warpline.store.blob;

import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.IoAction;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.ActiveReads;
import io.warpline.store.tensor.TensorRecords;
import io.warpline.tensor.TensorSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * Removes what nothing names. A file goes only after a synced commit has called its blob dead, so no crash can bring
 * back a record of it; and a file that the records don't know is never touched.
 */
public final class Sweeper {
    /** Rows in one transaction, so that writers get their turn. */
    private static final int BATCH = 256;

    /** In a cluster, a blob that has been pending for this long is taken to have lost its writer. */
    private static final Duration LONGEST_WRITE = Duration.ofHours(6);

    private record Retired(TensorSource.Key key, long added, long retired, String blob) {}

    private final InstantSource clock;
    private final Database database;
    private final BlobFiles files;
    private final Runnable beforeRemoval;
    private final ActiveReads leases;
    private final Consumer<TensorSource.Key> onDiscard;
    private final Queue<String> abandoned = new ConcurrentLinkedQueue<>();

    /** @param beforeRemoval run before the files of dead blobs are removed, which it may forbid by throwing */
    public Sweeper(
            Database database,
            BlobFiles files,
            Runnable beforeRemoval,
            ActiveReads leases,
            InstantSource clock,
            Consumer<TensorSource.Key> onDiscard) {
        this.onDiscard = onDiscard;
        this.clock = clock;
        this.database = database;
        this.files = files;
        this.beforeRemoval = beforeRemoval;
        this.leases = leases;
    }

    /** Notes a blob whose write has ended without, as far as its writer knows, making it live. */
    void abandon(String path) {
        abandoned.add(path);
    }

    public synchronized void sweep() {
        markAbandonedDead();
        if (database.isShared()) {
            markOrphansDead();
        }
        dropRetiredPieces();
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

    private void markOrphansDead() {
        String orphaned = "state <> 'live' and state = 'pending' and staged_at < ?";
        long line = clock.millis() - LONGEST_WRITE.toMillis();
        if (database.read(tx -> tx.sql("select exists (select 1 from blobs where " + orphaned + ")")
                .param(line)
                .query(Boolean.class)
                .single())) {
            database.change(
                    Write.FREEING,
                    tx -> tx.sql("update blobs set state = 'dead' where " + orphaned)
                            .param(line)
                            .update());
        }
    }

    private void dropRetiredPieces() {
        long latest = database.cluster()
                .map(cluster -> TensorRecords.earliestTick(clock.instant().minus(cluster.readerGrace())))
                .orElse(Long.MAX_VALUE);
        List<Retired> unread = database
                .read(tx -> tx.sql(
                                "select tenant, name, added, retired, blob from pieces where retired is not null and retired <= ? and "
                                        + TensorRecords.UNPINNED)
                        .param(latest)
                        .query((row, number) -> new Retired(
                                new TensorSource.Key(row.getString("tenant"), row.getString("name")),
                                row.getLong("added"),
                                row.getLong("retired"),
                                row.getString("blob")))
                        .list())
                .stream()
                .filter(piece -> !isLeased(piece))
                .sorted(Comparator.comparing(piece -> piece.key().tenant()))
                .toList();
        for (int from = 0; from < unread.size(); from += BATCH) {
            List<Retired> batch = unread.subList(from, Math.min(from + BATCH, unread.size()));
            database.change(Write.FREEING, tx -> batch.forEach(piece -> drop(tx, piece)));
        }
    }

    /** A lease becomes a pin, and a pin a lease, with both held for a moment. So both are checked in one transaction. */
    private void drop(Transaction tx, Retired piece) {
        tx.lockTenant(piece.key().tenant());
        if (isLeased(piece)) {
            return;
        }
        int dropped = tx.sql(
                        "delete from pieces where tenant = ? and name = ? and added = ? and " + TensorRecords.UNPINNED)
                .params(piece.key().tenant(), piece.key().name(), piece.added())
                .update();
        if (dropped == 1) {
            Blobs.release(tx, piece.blob());
            // A reader that outlasted the tensor may have filled a cache with it again.
            if (!TensorRecords.exists(tx, piece.key())) {
                tx.afterCommit(() -> onDiscard.accept(piece.key()));
            }
        }
    }

    private boolean isLeased(Retired piece) {
        return leases.canSee(piece.key(), piece.added(), piece.retired());
    }

    private void removeDeadBlobs() {
        for (List<String> dead = nextDead(); !dead.isEmpty(); dead = nextDead()) {
            if (!tryRemove(dead)) {
                return;
            }
        }
    }

    private List<String> nextDead() {
        return database.read(tx -> tx.sql("""
                        select path from blobs where state <> 'live' and state = 'dead'
                        and not exists (select 1 from pieces where blob = path)
                        and not exists (select 1 from jobs where request_blob = path)
                        and not exists (select 1 from jobs where outputs_blob = path)
                        limit ?""")
                .param(BATCH)
                .query((row, number) -> row.getString("path"))
                .list());
    }

    private boolean tryRemove(List<String> dead) {
        IoAction removal = () -> {
            beforeRemoval.run();
            files.remove(dead);
        };
        try {
            if (!database.unlessBackingUp(removal)) {
                return false;
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        database.change(
                Write.BOOKKEEPING,
                tx -> tx.sql("delete from blobs where path in (:paths)")
                        .param("paths", dead)
                        .update());
        return true;
    }
}

package io.warpline.store.tensor;

import io.warpline.store.blob.Blobs;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Deletes the pieces of old versions once no reader and no job can see them, and releases their blobs.
 *
 * @param readerGrace how long a cluster keeps a retired piece for other instances' readers; null for a data folder
 */
public record PieceSweeper(
        Database database,
        ActiveReads reads,
        InstantSource clock,
        @Nullable Duration readerGrace,
        Consumer<TensorSource.Key> onDiscard) {
    /** Rows in one transaction, so that other writers get their turn. */
    private static final int BATCH = 256;

    private record Retired(TensorSource.Key key, long added, long retired, String blob) {}

    public void sweep() {
        database.read(this::findUnpinned).stream()
                .filter(piece -> !isBeingRead(piece))
                .sorted(Comparator.comparing(piece -> piece.key().tenant()))
                .gather(Gatherers.windowFixed(BATCH))
                .forEach(batch -> database.change(Write.FREEING, tx -> batch.forEach(piece -> drop(tx, piece))));
    }

    /** Drops every old version that no job needs, from a copy of the records, which has no readers to wait for. */
    public static void dropOldVersions(Function<String, JdbcClient.StatementSpec> records) {
        String old = "from pieces where retired is not null and " + TensorRecords.UNPINNED;
        records.apply("update blobs set state = 'dead' where path in (select blob " + old + ")")
                .update();
        records.apply("delete " + old).update();
    }

    private List<Retired> findUnpinned(Transaction tx) {
        long latest = readerGrace == null
                ? Long.MAX_VALUE
                : TensorRecords.earliestTick(clock.instant().minus(readerGrace));
        return tx.sql("select tenant, name, added, retired, blob from pieces"
                        + " where retired is not null and retired <= ? and " + TensorRecords.UNPINNED)
                .param(latest)
                .query((row, number) -> new Retired(
                        TensorRecords.key(row), row.getLong("added"), row.getLong("retired"), row.getString("blob")))
                .list();
    }

    /** A job passes a version between a read and a pin, holding both for a moment, so one transaction checks both. */
    private void drop(Transaction tx, Retired piece) {
        tx.lockTenant(piece.key().tenant());
        if (isBeingRead(piece)) {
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

    private boolean isBeingRead(Retired piece) {
        return reads.canSee(piece.key(), piece.added(), piece.retired());
    }
}

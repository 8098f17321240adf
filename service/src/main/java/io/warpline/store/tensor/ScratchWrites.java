package io.warpline.store.tensor;

import io.warpline.store.blob.Content;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.store.scratch.ScratchBytes;
import io.warpline.store.scratch.ScratchPiece;
import io.warpline.store.tensor.ScratchTable.Change;
import io.warpline.store.tensor.TensorStore.Staged;
import io.warpline.store.tensor.TensorStore.Written;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stages and commits the writes to scratch tensors. They write no record, unless one takes a durable tensor's name.
 *
 * @param tensors the store that they are part of
 */
record ScratchWrites(
        TensorStore tensors, ScratchStore scratch, Database database, Supplier<Quota> quota, InstantSource clock) {

    /**
     * Admits the contents of some puts together, and counts them until the action that this returns is run.
     *
     * @param replaced the names of the tensors whose room they may count on
     */
    Runnable admit(String tenant, List<Content> contents, Set<String> replaced) {
        long bytes = 0;
        long heapBytes = 0;
        for (Content content : contents) {
            bytes += content.type().bytes() + Quota.BLOB_RECORD_BYTES;
            heapBytes += ScratchPiece.heapBytesFor(0) + ScratchTensor.heapBytesOf(content.columnNames());
        }
        return admit(tenant, bytes, heapBytes, replaced);
    }

    private Runnable admit(String tenant, long bytes, long heapBytes, Set<String> replaced) {
        Runnable uncount = scratch.countStaged(tenant, bytes, heapBytes, replaced);
        try {
            quota.get().requireRoomForScratch(database, tenant, bytes, replaced);
            return uncount;
        } catch (RuntimeException refusal) {
            uncount.run();
            throw refusal;
        }
    }

    /** @param uncount what {@link #admit} gave. It is run when this write commits or is given up. */
    Staged put(TensorSource.Key key, Content content, Retention retention, Precondition condition, Runnable uncount) {
        return stage(key, content, uncount, (tx, bytes) -> {
            Change change = tensors.reserve(tx, key.tenant(), Set.of(key.name()));
            Instant now = now();
            Optional<TensorInfo> durable = change.recorded(tx, key.tenant()).infos().stream()
                    .filter(info -> info.key().equals(key))
                    .findAny();
            Optional<TensorInfo> found = change.find(key.name())
                    .map(ScratchTensor::info)
                    .filter(info -> !info.hasExpired(now))
                    .or(() -> durable.filter(info -> !info.hasExpired(now)));
            tensors.requireToReplace(tx, key, found, condition);
            if (durable.isPresent()) {
                tx.requireRecords(Write.SCRATCH);
                tensors.remove(tx, key);
            }
            long version = nextVersion(key, change.recorded(tx, key.tenant()).tick() + 1);
            Instant expiry = retention.ttl() == null ? null : now.plus(retention.ttl());
            TensorInfo info = new TensorInfo(key, content.type(), version, version, false, now, expiry);
            change.put(new ScratchTensor(info, content.columnNames(), ScratchPiece.whole(version, bytes)));
            return new Written(info, content.columnNames(), found.isEmpty(), 0);
        });
    }

    /**
     * Adds rows to the tensor that the caller has {@code seen}, or replaces some.
     *
     * @param replacedRows ascending; null to add {@code rows}
     * @param check sees the tensor as the commit finds it, and may refuse
     */
    Staged extend(
            TensorInfo seen,
            Content rows,
            long @Nullable [] replacedRows,
            Precondition condition,
            Consumer<TensorInfo> check) {
        TensorSource.Key key = seen.key();
        long heapBytes = ScratchPiece.heapBytesFor(replacedRows == null ? 0 : replacedRows.length);
        Runnable uncount = admit(key.tenant(), rows.type().bytes() + Quota.BLOB_RECORD_BYTES, heapBytes, Set.of());
        return stage(key, rows, uncount, (tx, bytes) -> {
            TensorInfo found = tensors.requireAlike(tx, seen, condition);
            check.accept(found);
            Change change = tensors.reserve(tx, key.tenant(), Set.of(key.name()));
            ScratchTensor before = change.find(key.name()).orElseThrow();
            long version = nextVersion(key, 0);
            long added = replacedRows == null ? RowShapes.count(rows.type()) : 0;
            TensorType type = RowShapes.resized(found.type(), found.rows() + added);
            TensorInfo info = found.changed(type, version, now());
            change.put(
                    new ScratchTensor(info, before.columnNames(), before.piece().then(version, bytes, replacedRows)));
            tx.afterCommit(() -> tensors.markFragmented(key));
            return new Written(info, before.columnNames(), false, found.rows());
        });
    }

    private Staged stage(
            TensorSource.Key key,
            Content content,
            Runnable uncount,
            BiFunction<Transaction, ScratchBytes, Written> commit) {
        ScratchBytes bytes;
        try {
            bytes = scratch.space().write(key.tenant(), content);
        } catch (RuntimeException | Error failure) {
            uncount.run();
            throw failure;
        }
        return new Staged(
                Write.MEMORY,
                tx -> {
                    Written written = commit.apply(tx, bytes);
                    uncount.run(); // The table counts it now.
                    return written;
                },
                () -> {
                    uncount.run();
                    bytes.release();
                });
    }

    /** Versions keep up with the time, as the durable ones do, so that none is used again after a restart. */
    private long nextVersion(TensorSource.Key key, long least) {
        return scratch.table(key.tenant()).nextVersion(Math.max(least, TensorRecords.earliestTick(clock.instant())));
    }

    /** The time, cut to milliseconds as a durable tensor's is. */
    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}

package io.warpline.store.tensor;

import io.warpline.backend.NativeMemory;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.blob.OpenBlob;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts a tensor, by replacing a run of its pieces with one equivalent piece. The version stays the same, and
 * readers and pins keep the pieces that they saw.
 */
public final class Merger {
    private static final Logger LOG = LoggerFactory.getLogger(Merger.class);

    private final Database database;
    private final TensorStore tensors;
    private final InstantSource clock;

    public Merger(Database database, TensorStore tensors, InstantSource clock) {
        this.database = database;
        this.tensors = tensors;
        this.clock = clock;
    }

    /** Merges once in each tensor that has gained pieces, and says whether any may need more. */
    public boolean mergeOnce() {
        boolean merged = false;
        for (TensorSource.Key key : tensors.takeFragmented()) {
            try {
                if (merge(key)) {
                    tensors.markFragmented(key);
                    merged = true;
                }
            } catch (Problem problem) {
                LOG.warn("Left the pieces of {} unmerged: {}", Problem.quote(key.name()), problem.detail());
            }
        }
        return merged;
    }

    private boolean merge(TensorSource.Key key) {
        try (Snapshot snapshot = tensors.snapshot(key.tenant(), Set.of(key.name()))) {
            ScratchTensor scratch = snapshot.findScratch(key.name()).orElse(null);
            if (scratch != null) {
                return tensors.scratch().merge(scratch);
            }
            StoredTensor tensor = snapshot.find(key.name()).orElse(null);
            if (tensor == null) {
                return false;
            }
            List<Piece> run = MergePolicy.choose(tensor.pieces(0), tensor.type().bytes());
            if (!run.isEmpty()) {
                merge(tensor, snapshot.info(key.name()).orElseThrow(), run);
            }
            return !run.isEmpty();
        }
    }

    private void merge(StoredTensor tensor, TensorInfo info, List<Piece> run) {
        long[] updated = updatedRows(tensor, run);
        Piece first = run.getFirst();
        Piece last = run.getLast();
        try (StagedBlob blob = stage(tensor, run, updated)) {
            database.change(Write.ADDING, tx -> {
                tx.lockTenant(info.key().tenant());
                if (TensorRecords.countCurrent(tx, tensor.record(), first.fromVersion(), last.toVersion())
                        != run.size()) {
                    return;
                }
                long tick = TensorRecords.tick(tx, info.key().tenant(), clock.instant());
                byte[] versions = Lineage.collect(tx, info.key(), first.fromVersion(), last.toVersion());
                TensorRecords.retire(tx, info.key(), first.fromVersion(), last.toVersion(), tick);
                Piece merged = new Piece(
                        tick,
                        first.fromVersion(),
                        last.toVersion(),
                        first.startRow(),
                        last.stopRow(),
                        updated.length,
                        blob.makeLive(tx));
                TensorRecords.add(tx, info.key(), merged);
                Lineage.record(tx, info.key(), merged, versions);
            });
        }
    }

    /** The older rows that a run of pieces overwrites. Updates to rows that the run adds are folded into those rows. */
    private static long[] updatedRows(StoredTensor tensor, List<Piece> run) {
        long start = run.getFirst().startRow();
        LongStream.Builder rows = LongStream.builder();
        for (Piece piece : run) {
            if (start > 0 && piece.updatedRows() > 0) {
                try (OpenBlob blob = tensor.open(piece)) {
                    LongStream.range(0, piece.updatedRows())
                            .map(position -> blob.readLong(Piece.INDICES, position))
                            .takeWhile(row -> row < start)
                            .forEach(rows);
                }
            }
        }
        return RowUpdate.distinct(rows.build().toArray());
    }

    private StagedBlob stage(StoredTensor tensor, List<Piece> run, long[] updated) {
        long rowBytes = RowShapes.one(tensor.type()).bytes();
        long start = run.getFirst().startRow() * rowBytes;
        TensorType added = RowShapes.resized(
                tensor.type(), run.getLast().stopRow() - run.getFirst().startRow());
        TensorType replaced = RowShapes.resized(tensor.type(), updated.length);
        MemorySegment updates = NativeMemory.allocate(replaced.bytes());
        try {
            // Each range covers consecutive rows, and those are consecutive in the list of updated rows too.
            tensor.apply(run, 0, start, (at, bytes) -> {
                long position = Arrays.binarySearch(updated, at / rowBytes);
                MemorySegment.copy(bytes, 0, updates, position * rowBytes + at % rowBytes, bytes.byteSize());
            });
            SequencedMap<String, Content> members = new LinkedHashMap<>();
            if (updated.length > 0) {
                members.put(Piece.INDICES, RowUpdate.indices(updated));
                members.put(Piece.UPDATES, Content.of(new HostTensor(replaced, updates)));
            }
            members.put(Piece.ROWS, new Content(added, (offset, into) -> tensor.copy(run, start + offset, into)));
            return tensors.stage(tensor.key(), members, Blobs.Admission.ALWAYS);
        } finally {
            NativeMemory.free(updates);
        }
    }
}

package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.OpenBlob;
import io.warpline.store.db.Database;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.TensorRecords.Version;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorSource.Sink;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** One version of a stored tensor, read by applying its pieces in order. It lasts as long as its {@link Snapshot}. */
public final class StoredTensor implements TensorSource {
    private final Version version;
    private final Database database;
    private final Blobs blobs;
    private final long rowBytes;

    StoredTensor(Version version, Database database, Blobs blobs) {
        this.version = version;
        this.database = database;
        this.blobs = blobs;
        this.rowBytes = RowShapes.one(version.type()).bytes();
    }

    @Override
    public Key key() {
        return version.key();
    }

    @Override
    public long version() {
        return version.version();
    }

    @Override
    public TensorType type() {
        return version.type();
    }

    Version record() {
        return version;
    }

    @Override
    public void read(Sink sink) {
        apply(pieces(0), 0, type().bytes(), sink);
    }

    @Override
    public boolean hasChangesSince(long earlier) {
        return version.baseVersion() <= earlier && earlier <= version();
    }

    /** A merged piece may begin before {@code earlier}. Applying it whole does no harm: it only overwrites. */
    @Override
    public void readChangesSince(long earlier, Sink sink) {
        apply(database.read(tx -> changesSince(tx, earlier)), 0, type().bytes(), sink);
    }

    /** All the pieces, unless {@code earlier} is an ancestor of this version. */
    private List<Piece> changesSince(Transaction tx, long earlier) {
        List<Piece> later = pieces(tx, earlier);
        return later.isEmpty() || Lineage.includes(tx, key(), later.getFirst(), earlier) ? later : pieces(tx, 0);
    }

    /** The rows from {@code start} up to {@code stop}, which are within the tensor. */
    public HostTensor readRows(long start, long stop, HostAllocator allocator) {
        HostTensor rows = HostTensor.allocate(RowShapes.resized(type(), stop - start), allocator);
        copy(pieces(0), start * rowBytes, rows.data());
        return rows;
    }

    /** The pieces that lead from the version {@code after} to this one, with none missing. */
    List<Piece> pieces(long after) {
        return database.read(tx -> pieces(tx, after));
    }

    /** Keeps this version for a job. Another instance's sweep does not know of this reader, and may have come first. */
    void pin(Transaction tx, String job) {
        tx.lockTenant(key().tenant());
        if (TensorRecords.mayBeSwept(tx, version)) {
            pieces(tx, 0);
        }
        TensorRecords.pin(tx, job, version);
    }

    private List<Piece> pieces(Transaction tx, long after) {
        List<Piece> pieces = TensorRecords.pieces(tx, version, after);
        long reached = after;
        for (Piece piece : pieces) {
            if (piece.fromVersion() > reached) {
                break;
            }
            reached = piece.toVersion();
        }
        if (reached != version() && TensorRecords.mayBeSwept(tx, version)) {
            throw new Problem(
                    Code.STORAGE_UNAVAILABLE,
                    "%s was replaced while this call waited, and its version %d is no longer kept; retry."
                            .formatted(owner(), version()));
        }
        if (reached != version()) {
            throw new Problem(
                    Code.DATA_DAMAGED,
                    "%s is damaged: the records lack part of its version %d. Restore a backup, or write it again."
                            .formatted(owner(), version()));
        }
        return pieces;
    }

    /** Writes to {@code into} what the pieces hold of the bytes from {@code offset} on. */
    void copy(List<Piece> pieces, long offset, MemorySegment into) {
        apply(
                pieces,
                offset,
                offset + into.byteSize(),
                (at, bytes) -> MemorySegment.copy(bytes, 0, into, at - offset, bytes.byteSize()));
    }

    /** Gives {@code sink} what the pieces hold of the bytes from {@code from} up to {@code to}. */
    void apply(List<Piece> pieces, long from, long to, Sink sink) {
        try {
            applyEach(pieces, from, to, sink);
        } catch (Problem problem) {
            if (problem.code() == Code.DATA_DAMAGED) {
                pieces(0); // This throws a better problem if another instance swept the file.
            }
            throw problem;
        }
    }

    private void applyEach(List<Piece> pieces, long from, long to, Sink sink) {
        for (Piece piece : pieces) {
            long added = piece.startRow() * rowBytes;
            if (piece.updatedRows() > 0 && from < Math.min(to, added)) {
                applyUpdates(piece, from, to, sink);
            }
            long start = Math.max(from, added);
            long stop = Math.min(to, piece.stopRow() * rowBytes);
            if (start < stop) {
                try (OpenBlob blob = open(piece)) {
                    blob.read(Piece.ROWS, start - added, stop - start, start, sink);
                }
            }
        }
    }

    /** The indices and the values each have a reader, so that neither pushes the other's block out. */
    private void applyUpdates(Piece piece, long from, long to, Sink sink) {
        try (OpenBlob indices = open(piece);
                OpenBlob values = open(piece)) {
            long count = piece.updatedRows();
            long next = firstAtOrAfter(indices, count, from / rowBytes);
            while (next < count) {
                long first = next;
                long row = indices.readLong(Piece.INDICES, next++);
                long start = Math.max(from, row * rowBytes);
                if (start >= to) {
                    return;
                }
                while (next < count && indices.readLong(Piece.INDICES, next) == row + next - first) {
                    next++;
                }
                long stop = Math.min(to, (row + next - first) * rowBytes);
                values.read(Piece.UPDATES, start - (row - first) * rowBytes, stop - start, start, sink);
            }
        }
    }

    private static long firstAtOrAfter(OpenBlob indices, long count, long row) {
        long low = 0;
        long high = row == 0 ? 0 : count;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (indices.readLong(Piece.INDICES, middle) < row) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    OpenBlob open(Piece piece) {
        return blobs.open(piece.blob(), owner());
    }

    private String owner() {
        return "the tensor " + Problem.quote(key().name());
    }
}

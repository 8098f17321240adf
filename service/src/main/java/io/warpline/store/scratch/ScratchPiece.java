package io.warpline.store.scratch;

import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.TensorSource.Sink;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One write to a scratch tensor, linked to those before it. The first piece of such a chain has the whole tensor, and each
 * later one adds or replaces rows. So a piece stands for a version, which stays readable while it has a reference.
 */
public final class ScratchPiece {
    /** About what the objects behind one piece take of the heap, with its tensor's info. */
    private static final int HEAP_BYTES = 1 << 10;

    /** The newest pieces are left out of a merge, so that a device's recent copy can still be patched. */
    private static final int KEPT_APART = 4;

    /** Fewer are left out if their indices take more heap than this. */
    private static final long MAX_HEAP_BYTES_KEPT_APART = 4 << 20;

    /** What a byte of the heap weighs, so that many small pieces, or many indices, lead to a merge too. */
    private static final long HEAP_WEIGHT = 64;

    private static final long LEAST_MERGED_WEIGHT = 1 << 20;

    private final @Nullable ScratchPiece previous;
    private final long version;
    private final ScratchBytes bytes;
    /** The rows that it replaces, ascending. Null if it adds rows. */
    private final long @Nullable [] rows;

    private final long firstVersion;
    private final long firstBytes;
    private final long tensorBytes;
    private final int count;
    private final long chainBytes;
    private final long chainHeapBytes;
    private final AtomicInteger references = new AtomicInteger(1);

    private ScratchPiece(@Nullable ScratchPiece previous, long version, ScratchBytes bytes, long @Nullable [] rows) {
        this.previous = previous == null ? null : previous.retain();
        this.version = version;
        this.bytes = bytes.retain();
        this.rows = rows;
        firstVersion = previous == null ? version : previous.firstVersion;
        firstBytes = previous == null ? bytes.size() : previous.firstBytes;
        tensorBytes = (previous == null ? 0 : previous.tensorBytes) + (rows == null ? bytes.size() : 0);
        count = (previous == null ? 0 : previous.count) + 1;
        chainBytes = (previous == null ? 0 : previous.chainBytes) + bytes.size();
        chainHeapBytes =
                (previous == null ? 0 : previous.chainHeapBytes) + heapBytesFor(rows == null ? 0 : rows.length);
    }

    /** The heap that a piece takes which replaces so many rows. */
    public static long heapBytesFor(long replacedRows) {
        return HEAP_BYTES + Long.BYTES * replacedRows;
    }

    /** The first piece of a chain. The caller has the one reference to it, and keeps its own to {@code bytes}. */
    public static ScratchPiece whole(long version, ScratchBytes bytes) {
        return new ScratchPiece(null, version, bytes, null);
    }

    /** As {@link #whole}, for a piece after this one. It replaces {@code rows}, or with none it adds its bytes. */
    public ScratchPiece then(long nextVersion, ScratchBytes nextBytes, long @Nullable [] replacedRows) {
        return new ScratchPiece(this, nextVersion, nextBytes, replacedRows);
    }

    public long version() {
        return version;
    }

    /** The whole tensor, if it is a job's result that has not left its device. */
    public Optional<DeviceTensor> onDevice() {
        return previous == null ? bytes.onDevice() : Optional.empty();
    }

    /** The earliest version whose copy the chain can bring up to date. */
    public long firstVersion() {
        return firstVersion;
    }

    /**
     * Whether a piece of the chain has that version. To lie between two of theirs is not enough, since another instance of a
     * cluster may have put a durable tensor under the same name meanwhile.
     */
    public boolean descendsFrom(long earlier) {
        if (earlier < firstVersion) {
            return false;
        }
        ScratchPiece piece = this;
        while (piece.version > earlier && piece.previous != null) {
            piece = piece.previous;
        }
        return piece.version == earlier;
    }

    /** The size of the tensor in this version. */
    public long tensorBytes() {
        return tensorBytes;
    }

    public int count() {
        return count;
    }

    /** What this piece and those before it hold. */
    public long chainBytes() {
        return chainBytes;
    }

    public long chainHeapBytes() {
        return chainHeapBytes;
    }

    /** Gives {@code sink} what the pieces after the version {@code after} hold of the bytes from {@code from} up to {@code to}. */
    public void apply(long after, long from, long to, Sink sink, String owner) {
        for (ScratchPiece piece : since(after)) {
            if (piece.rows != null) {
                piece.applyUpdates(piece.rows, from, to, sink, owner);
                continue;
            }
            long added = piece.tensorBytes - piece.bytes.size();
            long start = Math.max(from, added);
            piece.bytes.read(start - added, Math.min(to, piece.tensorBytes) - start, start, sink, owner);
        }
    }

    private void applyUpdates(long[] replaced, long from, long to, Sink sink, String owner) {
        if (bytes.size() == 0) {
            return;
        }
        long rowBytes = bytes.size() / replaced.length;
        int found = Arrays.binarySearch(replaced, from / rowBytes);
        int next = found < 0 ? -found - 1 : found;
        while (next < replaced.length && replaced[next] * rowBytes < to) {
            int first = next++;
            while (next < replaced.length && replaced[next] == replaced[next - 1] + 1) {
                next++;
            }
            long start = Math.max(from, replaced[first] * rowBytes);
            long stop = Math.min(to, (replaced[next - 1] + 1) * rowBytes);
            bytes.read(start - (replaced[first] - first) * rowBytes, stop - start, start, sink, owner);
        }
    }

    /** The pieces after a version, oldest first. */
    private Deque<ScratchPiece> since(long after) {
        Deque<ScratchPiece> pieces = new ArrayDeque<>();
        for (ScratchPiece piece = this; piece != null && piece.version > after; piece = piece.previous) {
            pieces.addFirst(piece);
        }
        return pieces;
    }

    /**
     * The piece up to which the chain should now be rewritten as one. That is due when the later pieces outweigh the first,
     * so the cost of rewriting is in proportion to the writes.
     */
    public Optional<ScratchPiece> dueForMerge() {
        ScratchPiece last = this;
        for (int i = 0; i < KEPT_APART && last.previous != null; i++) {
            if (chainHeapBytes - last.previous.chainHeapBytes > MAX_HEAP_BYTES_KEPT_APART) {
                break;
            }
            last = last.previous;
        }
        long weight = last.chainBytes - firstBytes + HEAP_WEIGHT * (last.chainHeapBytes - HEAP_BYTES);
        return weight >= Math.max(firstBytes, LEAST_MERGED_WEIGHT) ? Optional.of(last) : Optional.empty();
    }

    /** A chain for the same version, in which {@code merged} stands for its own version and all before it. */
    public ScratchPiece rebasedOn(ScratchPiece merged) {
        ScratchPiece last = merged.retain();
        for (ScratchPiece piece : since(merged.version)) {
            ScratchPiece before = last;
            last = before.then(piece.version, piece.bytes, piece.rows);
            before.release();
        }
        return last;
    }

    public ScratchPiece retain() {
        references.incrementAndGet();
        return this;
    }

    public void release() {
        ScratchPiece piece = this;
        while (piece != null && piece.references.decrementAndGet() == 0) {
            piece.bytes.release();
            piece = piece.previous;
        }
    }
}

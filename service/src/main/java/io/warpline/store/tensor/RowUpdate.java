package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Content;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** A checked request to replace rows, sorted by index as a piece keeps them. Of repeated indices the last wins. */
public final class RowUpdate {
    /** The most rows that one piece may replace. Their indices are sorted on the heap. */
    static final int MAX_ROWS = 1 << 20;

    /** This covers three copies of an index, its position, and the garbage collector's rounding of large arrays. */
    private static final int HEAP_BYTES_A_ROW = 32;

    private final TensorInfo seen;
    private final HostTensor values;
    private final long[] rows;
    private final int[] positions;
    private boolean countsFromTheEnd;

    RowUpdate(TensorInfo seen, HostTensor indices, HostTensor values) {
        this.seen = seen;
        this.values = values;
        long count = Problem.blaming("values", () -> RowShapes.countIn(values.type(), seen));
        long[] given = Problem.blaming("indices", () -> resolve(indices, count));
        this.rows = distinct(given.clone());
        this.positions = new int[rows.length];
        for (int position = 0; position < given.length; position++) {
            positions[Arrays.binarySearch(rows, given[position])] = position;
        }
    }

    /** The heap that an update with these indices fills. One with too many is refused before it fills any. */
    public static long heapBytesFor(HostTensor indices) {
        return indices.shape().size() > MAX_ROWS
                ? 0
                : HEAP_BYTES_A_ROW * indices.shape().size();
    }

    private long[] resolve(HostTensor indices, long count) {
        if (!indices.dtype().isInteger()) {
            throw new Problem(Code.INVALID_DTYPE, "indices are " + indices.dtype() + "; give them as integers.");
        }
        if (indices.shape().rank() > 1 || indices.shape().size() != count) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "indices is %s and values has %d rows; give a list with one index for each row."
                            .formatted(indices.shape(), count));
        }
        if (count > MAX_ROWS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "this replaces %d rows, and the limit for one call is %d; split it, or put the tensor whole."
                            .formatted(count, MAX_ROWS));
        }
        boolean signed = indices.dtype().isSignedInteger();
        long[] resolved = new long[(int) count];
        for (int position = 0; position < count; position++) {
            long index = indices.dtype().load(indices.data(), position);
            countsFromTheEnd |= index < 0;
            resolved[position] = index < 0 && signed ? index + seen.rows() : index;
            if (resolved[position] < 0 || resolved[position] >= seen.rows()) {
                throw new Problem(
                        Code.INVALID_DATA,
                        "the index %s is outside the %d rows of the tensor %s; append to add rows."
                                .formatted(
                                        signed ? Long.toString(index) : Long.toUnsignedString(index),
                                        seen.rows(),
                                        Problem.quote(seen.key().name())));
            }
        }
        return resolved;
    }

    /** Sorts {@code rows} in place, and returns each once. */
    static long[] distinct(long[] rows) {
        Arrays.sort(rows);
        int kept = 0;
        for (long row : rows) {
            if (kept == 0 || rows[kept - 1] != row) {
                rows[kept++] = row;
            }
        }
        return Arrays.copyOf(rows, kept);
    }

    static Content indices(long[] rows) {
        return Content.of(
                new HostTensor(new TensorType(DType.INT64, Shape.of(rows.length)), MemorySegment.ofArray(rows)));
    }

    long rows() {
        return rows.length;
    }

    /**
     * Whether the rows can still be replaced in the tensor as it is now. Negative indices were resolved before any
     * appends that have come since, which gives what this update would have given had it committed first.
     */
    boolean appliesTo(TensorInfo found) {
        if (countsFromTheEnd && found.baseVersion() != seen.baseVersion()) {
            return found.rows() == seen.rows();
        }
        return rows.length == 0 || rows[rows.length - 1] < found.rows();
    }

    SequencedMap<String, Content> members() {
        SequencedMap<String, Content> members = new LinkedHashMap<>();
        members.put(Piece.INDICES, indices(rows));
        members.put(Piece.UPDATES, updates());
        return members;
    }

    /** The rows that it replaces, ascending. */
    long[] replacedRows() {
        return rows;
    }

    /** The new values of those rows. */
    Content updates() {
        return new Content(RowShapes.resized(seen.type(), rows.length), this::fill);
    }

    private void fill(long offset, MemorySegment into) {
        long rowBytes = RowShapes.one(seen.type()).bytes();
        for (long done = 0; done < into.byteSize(); ) {
            long within = (offset + done) % rowBytes;
            long step = Math.min(rowBytes - within, into.byteSize() - done);
            long position = positions[(int) ((offset + done) / rowBytes)];
            MemorySegment.copy(values.data(), position * rowBytes + within, into, done, step);
            done += step;
        }
    }
}

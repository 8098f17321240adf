package io.warpline.store.tensor;

import io.warpline.problem.Problem;
import io.warpline.store.scratch.ScratchPiece;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One version of a scratch tensor. It can be read for as long as its {@code piece} has a reference. */
record ScratchTensor(TensorInfo info, List<String> columnNames, ScratchPiece piece) implements TensorSource {
    private static final int COLUMN_HEAP_BYTES = 48;

    @Override
    public Key key() {
        return info.key();
    }

    @Override
    public long version() {
        return info.version();
    }

    @Override
    public TensorType type() {
        return info.type();
    }

    @Override
    public boolean isScratch() {
        return true;
    }

    @Override
    public Optional<DeviceTensor> onDevice() {
        return piece.onDevice();
    }

    @Override
    public void read(Sink sink) {
        piece.apply(0, 0, type().bytes(), sink, owner());
    }

    @Override
    public boolean hasChangesSince(long earlier) {
        return piece.descendsFrom(earlier);
    }

    @Override
    public void readChangesSince(long earlier, Sink sink) {
        piece.apply(hasChangesSince(earlier) ? earlier : 0, 0, type().bytes(), sink, owner());
    }

    /** The rows from {@code start} up to {@code stop}, which are within the tensor. */
    HostTensor readRows(long start, long stop, HostAllocator allocator) {
        HostTensor rows = HostTensor.allocate(RowShapes.resized(type(), stop - start), allocator);
        copy(piece, start * RowShapes.one(type()).bytes(), rows.data());
        return rows;
    }

    /** Fills {@code into} with the bytes of one of its pieces' versions, from {@code offset} on. */
    void copy(ScratchPiece version, long offset, MemorySegment into) {
        version.apply(
                0,
                offset,
                offset + into.byteSize(),
                (at, bytes) -> MemorySegment.copy(bytes, 0, into, at - offset, bytes.byteSize()),
                owner());
    }

    /** What it counts for in the quota, which is what its files and their records would if it were durable. */
    long quotaBytes() {
        return piece.chainBytes() + (long) Quota.BLOB_RECORD_BYTES * piece.count();
    }

    long heapBytes() {
        return piece.chainHeapBytes() + heapBytesOf(columnNames);
    }

    static long heapBytesOf(List<String> columnNames) {
        long bytes = 0;
        for (String name : columnNames) {
            bytes += COLUMN_HEAP_BYTES + (long) Character.BYTES * name.length();
        }
        return bytes;
    }

    ScratchTensor expiringAt(@Nullable Instant time) {
        return new ScratchTensor(
                new TensorInfo(key(), type(), version(), info.baseVersion(), false, info.updatedAt(), time),
                columnNames,
                piece);
    }

    private String owner() {
        return "the tensor " + Problem.quote(key().name());
    }
}

package io.warpline.store.scratch;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blob;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.blob.BlobReader;
import io.warpline.store.db.Database;
import io.warpline.tensor.TensorSource.Sink;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files that scratch bytes move to. They are checksummed as blobs are, never synced, and removed at the next start. */
public final class SpillFiles {
    private static final Logger LOG = LoggerFactory.getLogger(SpillFiles.class);

    private final @Nullable BlobFiles files;
    private final BooleanSupplier hasReserve;
    private final AtomicLong used = new AtomicLong();

    /**
     * @param files null if the instance has no folder that it can write to
     * @param hasReserve whether the disk's reserved space is intact, so that new data may be taken in
     */
    public SpillFiles(@Nullable BlobFiles files, BooleanSupplier hasReserve) {
        this.files = files;
        this.hasReserve = hasReserve;
    }

    long usedBytes() {
        return used.get();
    }

    long freeBytes() {
        return files != null && hasReserve.getAsBoolean() ? files.freeBytes() : 0;
    }

    Blob write(MemorySegment bytes) {
        BlobFiles folder = requireFolder();
        if (bytes.byteSize() > freeBytes()) {
            throw Database.diskFull();
        }
        Blob blob = Blob.scratchOf(bytes);
        used.addAndGet(blob.bytes());
        try (BlobFiles.Output output = folder.create(blob.path(), blob.bytes())) {
            output.write(bytes.asByteBuffer());
            return blob;
        } catch (IOException failure) {
            remove(blob);
            if (folder.isDiskFull(failure)) {
                throw Database.diskFull();
            }
            LOG.warn("A scratch tensor could not be moved to the disk: {}", failure.toString());
            throw new Problem(
                    Code.STORAGE_UNAVAILABLE,
                    "scratch tensors fill their memory, and could not be moved to the disk; delete some, or retry.");
        }
    }

    void read(Blob blob, long position, long length, long offset, Sink sink, String owner) {
        try (BlobReader reader = new BlobReader(requireFolder(), blob, owner)) {
            reader.read(position, length, offset, sink);
        }
    }

    void remove(Blob blob) {
        used.addAndGet(-blob.bytes());
        try {
            requireFolder().remove(List.of(blob.path()));
        } catch (IOException failure) {
            LOG.warn("The file {} stays until the next start: {}", blob.path(), failure.toString());
        }
    }

    private BlobFiles requireFolder() {
        if (files == null) {
            throw new Problem(
                    Code.STORAGE_FULL,
                    "scratch tensors fill their memory, and this instance has no writable warpline.data-dir; delete some, and retry.");
        }
        return files;
    }
}

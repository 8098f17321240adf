package io.warpline.store.scratch;

import io.warpline.memory.SpareMemory;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blob;
import io.warpline.tensor.TensorSource.Sink;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** Some bytes that never change. They begin in memory, and may be moved to a file. Any thread may use it. */
final class Chunk {
    /** No more than the buffers that a streamed upload is charged for, since a chunk can't be moved while it fills. */
    static final long MAX_BYTES = 8 << 20;

    final String tenant;
    final long bytes;
    private final SpareMemory memory;
    private final SpillFiles files;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private @Nullable MemorySegment block;
    private @Nullable Blob file;

    /** Takes over a block that has been filled. */
    Chunk(String tenant, MemorySegment block, long bytes, SpareMemory memory, SpillFiles files) {
        this.tenant = tenant;
        this.block = block;
        this.bytes = bytes;
        this.memory = memory;
        this.files = files;
    }

    /** Gives {@code sink} the bytes from {@code position} on, at offsets that count from {@code offset}. */
    void read(long position, long length, long offset, Sink sink, String owner) {
        lock.readLock().lock();
        try {
            if (block != null) {
                sink.accept(offset, block.asSlice(position, length));
            } else if (file != null) {
                files.read(file, position, length, offset, sink, owner);
            } else {
                throw deleted(owner);
            }
        } finally {
            lock.readLock().unlock();
        }
    }

    /** For a read that comes too late, since a job that is stopped lets go of its tensors without waiting for its loader. */
    static Problem deleted(String owner) {
        return new Problem(Code.CANCELLED, owner + " was deleted after the call that read it had ended.");
    }

    /** Moves it to a file, unless it has been freed. If that fails, it stays in memory. */
    void spill() {
        lock.writeLock().lock();
        try {
            if (block != null) {
                file = files.write(block.asSlice(0, bytes));
                memory.give(tenant, block);
                block = null;
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    void free() {
        lock.writeLock().lock();
        try {
            if (block != null) {
                memory.give(tenant, block);
                block = null;
            } else if (file != null) {
                files.remove(file);
                file = null;
            }
        } finally {
            lock.writeLock().unlock();
        }
    }
}

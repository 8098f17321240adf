package io.warpline.store.scratch;

import io.warpline.tensor.TensorSource.Sink;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The bytes that one write brought, in chunks. They are freed when the last reference is released. */
public final class ScratchBytes {
    private final ScratchSpace space;
    private final List<Chunk> chunks;
    private final long size;
    private final AtomicInteger references = new AtomicInteger(1);

    ScratchBytes(ScratchSpace space, List<Chunk> chunks, long size) {
        this.space = space;
        this.chunks = chunks;
        this.size = size;
    }

    public long size() {
        return size;
    }

    /** Gives {@code sink} the bytes from {@code position} on, at offsets that count from {@code offset}. */
    void read(long position, long length, long offset, Sink sink, String owner) {
        for (long done = 0; done < length; ) {
            Chunk chunk = chunks.get(Math.toIntExact((position + done) / Chunk.MAX_BYTES));
            long within = (position + done) % Chunk.MAX_BYTES;
            long step = Math.min(chunk.bytes - within, length - done);
            space.touch(chunk);
            chunk.read(within, step, offset + done, sink, owner);
            done += step;
        }
    }

    ScratchBytes retain() {
        references.incrementAndGet();
        return this;
    }

    public void release() {
        if (references.decrementAndGet() == 0) {
            chunks.forEach(space::free);
        }
    }
}

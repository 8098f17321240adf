package io.warpline.store.scratch;

import io.warpline.store.blob.Content;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.TensorSource.Sink;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one write brought. They are in chunks, or are a job's result that is still on its device, and becomes chunks
 * if it is evicted. They are freed when the last reference is released.
 */
public final class ScratchBytes {
    private final ScratchSpace space;
    private final String tenant;
    private final long size;
    private final AtomicInteger references = new AtomicInteger(1);

    /** The chunks are set before {@link #onDevice} is cleared. */
    private volatile List<Chunk> chunks;

    private volatile @Nullable DeviceTensor onDevice;

    ScratchBytes(ScratchSpace space, String tenant, List<Chunk> chunks, long size) {
        this.space = space;
        this.tenant = tenant;
        this.chunks = chunks;
        this.size = size;
    }

    /** Takes over a reference to a result. */
    static ScratchBytes holding(ScratchSpace space, String tenant, DeviceTensor result) {
        ScratchBytes bytes =
                new ScratchBytes(space, tenant, List.of(), result.type().bytes());
        bytes.onDevice = result;
        result.onEviction(() -> bytes.moveToHost(result));
        return bytes;
    }

    public long size() {
        return size;
    }

    Optional<DeviceTensor> onDevice() {
        return Optional.ofNullable(onDevice);
    }

    /** Gives {@code sink} the bytes from {@code position} on, at offsets that count from {@code offset}. */
    void read(long position, long length, long offset, Sink sink, String owner) {
        for (long done = 0; done < length; ) {
            long within = (position + done) % Chunk.MAX_BYTES;
            long step = Math.min(Chunk.MAX_BYTES - within, length - done);
            if (!readFromDevice(position + done, step, offset + done, sink)) {
                if (chunks.isEmpty()) {
                    throw Chunk.deleted(owner);
                }
                Chunk chunk = chunks.get(Math.toIntExact((position + done) / Chunk.MAX_BYTES));
                space.touch(chunk);
                chunk.read(within, step, offset + done, sink, owner);
            }
            done += step;
        }
    }

    private boolean readFromDevice(long position, long length, long offset, Sink sink) {
        DeviceTensor result = onDevice;
        if (result == null || !result.tryRetain()) {
            return false;
        }
        try {
            space.withBuffer(tenant, length, buffer -> {
                result.read(position, buffer);
                sink.accept(offset, buffer);
            });
            return true;
        } finally {
            result.release();
        }
    }

    private void moveToHost(DeviceTensor result) {
        if (references.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            return;
        }
        try {
            chunks = space.copyIn(tenant, new Content(result.type(), result::read));
            onDevice = null;
            result.release();
        } finally {
            release();
        }
    }

    ScratchBytes retain() {
        references.incrementAndGet();
        return this;
    }

    public void release() {
        if (references.decrementAndGet() == 0) {
            chunks.forEach(space::free);
            onDevice().ifPresent(DeviceTensor::release);
        }
    }
}

package io.warpline.store.blob;

import io.warpline.backend.NativeMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Writes a blob of a known size, and computes its checksums. One buffer fills while the other is written. */
final class BlobWriter implements AutoCloseable {
    /** This is a multiple of every block size. */
    private static final int BUFFER_BYTES = 4 << 20;

    private final String path;
    private final long bytes;
    private final int blockBytes;
    private final BlobFiles.Output output;
    private final ByteBuffer checksums;
    private final MemorySegment buffers;
    private final ExecutorService writer = Executors.newFixedThreadPool(
            1, Thread.ofPlatform().name("blob-write").daemon().factory());
    private Future<?> writing = CompletableFuture.completedFuture(null);
    private long filled;

    BlobWriter(String path, long bytes, BlobFiles.Output output) {
        this.path = path;
        this.bytes = bytes;
        this.blockBytes = Blob.blockBytesFor(bytes);
        this.output = output;
        this.checksums = ByteBuffer.allocate(Math.toIntExact(Math.ceilDiv(bytes, blockBytes) * Integer.BYTES));
        this.buffers = NativeMemory.allocate(bufferBytesFor(bytes));
    }

    static long bufferBytesFor(long blobBytes) {
        return Math.min(blobBytes, 2L * BUFFER_BYTES);
    }

    void write(long length, Content.Bytes source) throws IOException {
        for (long offset = 0; offset < length; ) {
            long step = Math.min(length - offset, BUFFER_BYTES - filled % BUFFER_BYTES);
            source.fill(offset, buffered(filled, step));
            offset += step;
            filled += step;
            if (filled % BUFFER_BYTES == 0) {
                MemorySegment full = buffered(filled - BUFFER_BYTES, BUFFER_BYTES);
                BlobFiles.await(writing);
                writing = writer.submit(() -> {
                    store(full);
                    return null;
                });
            }
        }
    }

    Blob finish() throws IOException {
        BlobFiles.await(writing);
        long rest = filled % BUFFER_BYTES;
        if (rest > 0) {
            store(buffered(filled - rest, rest));
        }
        return new Blob(path, bytes, blockBytes, checksums);
    }

    /** Where the buffers hold this part of the blob. */
    private MemorySegment buffered(long position, long length) {
        return buffers.asSlice(position % buffers.byteSize(), length);
    }

    private void store(MemorySegment part) throws IOException {
        for (long at = 0; at < part.byteSize(); at += blockBytes) {
            checksums.putInt(Blob.checksum(part.asSlice(at, Math.min(blockBytes, part.byteSize() - at))));
        }
        output.write(part.asByteBuffer());
    }

    @Override
    public void close() {
        writer.close(); // This waits for a write that still reads the buffers.

        NativeMemory.free(buffers);
    }
}

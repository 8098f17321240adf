package io.warpline.store.blob;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Where the bytes of blobs are kept. A blob is written once, from start to end, and never changes. */
public interface BlobFiles extends AutoCloseable {
    interface Output extends Closeable {
        /** Takes all that remains of {@code bytes}. */
        void write(ByteBuffer bytes) throws IOException;

        /** Returns once the blob, and its name, would survive a loss of power. */
        void sync() throws IOException;
    }

    interface Input extends Closeable {
        /**
         * Fills what remains of {@code into}.
         *
         * @throws java.io.EOFException if the blob ends first
         */
        void read(long position, ByteBuffer into) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    Output create(String path, long bytes) throws IOException;

    /** If there is no such blob, this or the first read throws {@link java.nio.file.NoSuchFileException}. */
    Input open(String path) throws IOException;

    /**
     * Removes those that exist, for good.
     *
     * @throws NotRemovedException if some are refused, after the others have been removed
     */
    void remove(List<String> paths) throws IOException;

    /** The memory that an {@link Output} holds while it writes a blob of this size. */
    default long bufferBytesFor(long blobBytes) {
        return 0;
    }

    long freeBytes();

    boolean isDiskFull(IOException failure);

    @Override
    default void close() {}

    /** Waits for I/O that runs on another thread, and throws what it threw. */
    static void await(Future<?> io) throws IOException {
        try {
            io.get();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new ClosedByInterruptException();
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw failed.getCause() instanceof IOException failure ? failure : new IOException(failed);
        }
    }
}

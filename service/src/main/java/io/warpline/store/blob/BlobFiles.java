package io.warpline.store.blob;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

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
    }

    Output create(String path, long bytes) throws IOException;

    /** If there is no such blob, this or the first read throws {@link java.nio.file.NoSuchFileException}. */
    Input open(String path) throws IOException;

    /** Removes those that exist, for good. */
    void remove(List<String> paths) throws IOException;

    long freeBytes();

    boolean isDiskFull(IOException failure);

    @Override
    default void close() {}
}

package io.warpline.store.folder;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A filler file that reserves disk space for the database. Even a delete takes a write, so on a full disk the file
 * shrinks to make room for it, and no new data is taken in until the file has its full size again.
 */
public final class DiskReserve {
    /** Twice the size at which SQLite checkpoints its log and starts to reuse it. */
    private static final long BYTES = 8 << 20;

    /** Space is released in small steps, since whatever filled the disk may take each step at once. */
    private static final int STEP = 256 << 10;

    private final DataFolder folder;
    private volatile boolean whole;

    /** Starts empty, so that the records can be opened and recovered on a full disk. */
    public DiskReserve(DataFolder folder) throws IOException {
        this.folder = folder;
        Files.deleteIfExists(folder.reserve());
    }

    /** Grows the file as far as the disk allows, and returns whether it has its full size. */
    boolean refill() {
        return whole || grow();
    }

    private synchronized boolean grow() {
        byte[] incompressible = new byte[STEP];
        try {
            PrivateFiles.createIfMissing(folder.reserve());
            while (size() < BYTES) {
                ThreadLocalRandom.current().nextBytes(incompressible);
                Files.write(folder.reserve(), incompressible, APPEND);
            }
            whole = true;
        } catch (IOException failure) {
            if (!folder.isDiskFull(failure)) {
                throw new UncheckedIOException(failure);
            }
        }
        return whole;
    }

    /** Shrinks the file by one step. Returns false if it was already empty. */
    synchronized boolean release() {
        try {
            long size = size();
            if (size == 0) {
                return false;
            }
            whole = false;
            try (FileChannel file = FileChannel.open(folder.reserve(), WRITE)) {
                file.truncate(Math.max(0, size - STEP));
            }
            return true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private long size() throws IOException {
        return Files.exists(folder.reserve()) ? Files.size(folder.reserve()) : 0;
    }
}

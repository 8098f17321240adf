package io.warpline.store.folder;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file that holds room for the records. Deleting takes a write, so on a full disk it is paid for from here, and
 * nothing new is taken in until the reserve is whole again.
 */
public final class DiskReserve {
    /** Twice the size at which SQLite checkpoints its log and starts to reuse it. */
    private static final long BYTES = 8 << 20;

    /** Given up a little at a time, since whatever filled the disk may take each part at once. */
    private static final int STEP = 256 << 10;

    private final DataFolder folder;
    private volatile boolean whole;

    /** Starts empty, so that the records can be opened and recovered on a full disk. */
    public DiskReserve(DataFolder folder) throws IOException {
        this.folder = folder;
        Files.deleteIfExists(folder.reserve());
    }

    /** Whether it is whole, after taking what room there is. */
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

    /** Gives up some room, if any is left. */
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

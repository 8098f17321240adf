package io.warpline.store.folder;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.warpline.store.blob.Blob;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.blob.NotRemovedException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Keeps blobs as files in the data folder. */
public final class BlobFolder implements BlobFiles {
    /** A background flush starts after this many bytes, so that the disk works while data still arrives. */
    private static final long FLUSH_BYTES = 16 << 20;

    private final DataFolder folder;
    private final Set<Path> syncedFolders = ConcurrentHashMap.newKeySet();

    public BlobFolder(DataFolder folder) {
        this.folder = folder;
    }

    @Override
    public Output create(String path, long bytes) throws IOException {
        Path file = folder.root().resolve(path);
        PrivateFiles.createFolders(parent(file));
        return new FileOutput(file, !Blob.isScratch(path));
    }

    @Override
    public Input open(String path) throws IOException {
        return new FileInput(FileChannel.open(folder.root().resolve(path), READ));
    }

    @Override
    public void remove(List<String> paths) throws IOException {
        Set<Path> changed = new HashSet<>();
        Map<String, String> refused = new HashMap<>();
        for (String path : paths) {
            Path file = folder.root().resolve(path);
            try {
                if (Files.deleteIfExists(file) && !Blob.isScratch(path)) {
                    changed.add(parent(file));
                }
            } catch (FileSystemException refusal) {
                refused.put(path, refusal.toString());
            }
        }
        for (Path parent : changed) {
            DataFolder.sync(parent);
        }
        if (!refused.isEmpty()) {
            throw new NotRemovedException(refused);
        }
    }

    @Override
    public long freeBytes() {
        return folder.freeBytes();
    }

    @Override
    public boolean isDiskFull(IOException failure) {
        return folder.isDiskFull(failure);
    }

    private static Path parent(Path path) {
        return Objects.requireNonNull(path.getParent());
    }

    /**
     * Syncs a folder's entry in its parent, and so on up to the root, the first time that this process writes there.
     */
    private void syncName(Path subfolder) throws IOException {
        if (!subfolder.equals(folder.root()) && !syncedFolders.contains(subfolder)) {
            syncName(parent(subfolder));
            DataFolder.sync(parent(subfolder));
            syncedFolders.add(subfolder);
        }
    }

    private record FileInput(FileChannel channel) implements Input {
        @Override
        public void read(long position, ByteBuffer into) throws IOException {
            long start = position - into.position();
            while (into.hasRemaining()) {
                if (channel.read(into, start + into.position()) < 0) {
                    throw new EOFException();
                }
            }
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    private final class FileOutput implements Output {
        private final Path file;
        private final boolean flushing;
        private final FileChannel channel;
        private final ExecutorService flusher = Executors.newFixedThreadPool(
                1, Thread.ofPlatform().name("blob-flush").daemon().factory());
        private Future<?> flush = CompletableFuture.completedFuture(null);
        private long unflushed;

        FileOutput(Path file, boolean flushing) throws IOException {
            this.file = file;
            this.flushing = flushing;
            this.channel = PrivateFiles.open(file, CREATE_NEW, WRITE);
        }

        @Override
        public void write(ByteBuffer bytes) throws IOException {
            while (bytes.hasRemaining()) {
                unflushed += channel.write(bytes);
            }
            if (flushing && unflushed >= FLUSH_BYTES && flush.isDone()) {
                unflushed = 0;
                BlobFiles.await(flush);
                flush = flusher.submit(() -> {
                    channel.force(false);
                    return null;
                });
            }
        }

        @Override
        public void sync() throws IOException {
            // Linux reports a failed write to only one sync, so the outcome of every flush must be checked.
            BlobFiles.await(flush);
            channel.force(true);
            DataFolder.sync(parent(file));
            syncName(parent(file));
        }

        @Override
        public void close() throws IOException {
            flusher.shutdown();
            channel.close();
        }
    }
}

package io.warpline.store.folder;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.warpline.store.db.UnusableStorageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;

/** The layout of {@code warpline.data-dir}, and the file locks on it. A lock ends with its process. */
public final class DataFolder {

    private static final String DATABASE = "warpline.db";
    private static final String REMOVAL_LOCK = "backup.lock";

    /** What Warpline keeps in the folder, as a glob. */
    private static final String OWN_ENTRIES =
            "{warpline.db,warpline.db-*,blobs,reserve,service.lock,backup.lock,kernels}";

    /** The bit of a folder's mode that marks it as one for all users, as it does {@code /tmp}. */
    private static final int STICKY = 1 << 9;

    /** With less free space than this, a failed write is blamed on a full disk. */
    private static final long NEARLY_FULL = 1 << 20;

    private final Path root;
    private final FileStore disk;

    /** Makes the folder if it is missing. */
    public DataFolder(Path root) throws IOException {
        this.root = root.toAbsolutePath().normalize();
        createDurably(this.root);
        this.disk = Files.getFileStore(this.root);
    }

    /** Opens a folder that Warpline has used before, and refuses any other. */
    public static DataFolder existing(Path root, String remedy) throws IOException {
        if (!Files.exists(root.resolve(DATABASE))) {
            throw new UnusableStorageException(
                    "There is no Warpline data in %s."
                            .formatted(root.toAbsolutePath().normalize()),
                    remedy);
        }
        return new DataFolder(root);
    }

    private static void createDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createDurably(parent);
            PrivateFiles.createFolders(folder);
            sync(parent);
        }
    }

    /** Makes a file's content, or a folder's entries, survive a loss of power. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            channel.force(true);
        }
    }

    public Path root() {
        return root;
    }

    public Path database() {
        return root.resolve(DATABASE);
    }

    Path log() {
        return root.resolve("warpline.db-wal");
    }

    Path reserve() {
        return root.resolve("reserve");
    }

    /** Refuses a network file system, where SQLite's log and the locks do not keep other machines out. */
    public static void requireLocal(Path root, MountTable mounts) throws IOException {
        Path nearest = root.toAbsolutePath().normalize();
        while (!Files.exists(nearest)) {
            nearest = Objects.requireNonNull(nearest.getParent());
        }
        Optional<String> network = mounts.networkFileSystemAt(nearest.toRealPath());
        if (network.isPresent()) {
            throw new UnusableStorageException(
                    "The data folder %s is on a network file system (%s), where its records could be corrupted."
                            .formatted(root.toAbsolutePath().normalize(), network.get()),
                    "Move it to a local disk and name that with --warpline.data-dir, or share data through a cluster.");
        }
    }

    /** Closes the folder, and what Warpline keeps in it, to other users. */
    public void makePrivate() throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(root, OWN_ENTRIES)) {
            for (Path entry : entries) {
                PrivateFiles.restrict(entry.toRealPath());
            }
        } catch (FileSystemException failure) {
            throw new UnusableStorageException(
                    "The %s cannot be closed to other users (%s).".formatted(this, failure.getMessage()),
                    "Give its files to the user that runs Warpline, with chown -R.");
        }
        if (((int) Files.getAttribute(root, "unix:mode") & STICKY) == 0) {
            try {
                Files.setPosixFilePermissions(root, PrivateFiles.FOLDER);
            } catch (FileSystemException notTheOwner) {
                // The top of a mounted volume often belongs to root. It shows other users only the entries' names.
            }
        }
    }

    /** Locks the folder for this process, until the channel is closed. */
    public FileChannel lock() throws IOException {
        return tryLock("service.lock")
                .orElseThrow(() -> new UnusableStorageException(
                        "Another Warpline is using the data folder " + root + ".",
                        "Stop it, or give this one a folder of its own with --warpline.data-dir."));
    }

    public void createRemovalLock() throws IOException {
        open(REMOVAL_LOCK).close();
    }

    /** Takes the lock that allows removing blob files. Empty while a backup is copying them. */
    Optional<FileChannel> tryLockForRemoval() throws IOException {
        return tryLock(REMOVAL_LOCK);
    }

    /** Waits for a removal that is under way, and holds off others until the channel is closed. */
    public FileChannel lockAgainstRemoval() throws IOException {
        FileChannel channel = open(REMOVAL_LOCK);
        try {
            channel.lock(0, Long.MAX_VALUE, true);
            return channel;
        } catch (IOException | RuntimeException failure) {
            channel.close();
            throw failure;
        }
    }

    private Optional<FileChannel> tryLock(String name) throws IOException {
        FileChannel channel = open(name);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
            return locked ? Optional.of(channel) : Optional.empty();
        } catch (OverlappingFileLockException heldInThisProcess) {
            return Optional.empty();
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    private FileChannel open(String name) throws IOException {
        return PrivateFiles.open(root.resolve(name), CREATE, READ, WRITE);
    }

    long freeBytes() {
        return Uncheck.get(disk::getUsableSpace);
    }

    boolean isNearlyFull() {
        return freeBytes() < NEARLY_FULL;
    }

    /** Java gives no error number, and the system may translate its message, so the free room counts too. */
    boolean isDiskFull(IOException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.contains("No space left") || message.contains("quota exceeded") || isNearlyFull();
    }

    @Override
    public String toString() {
        return "data folder " + root;
    }
}

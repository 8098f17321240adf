package io.warpline.store.folder;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Makes folders and files that only the service's own user can open: modes 700 and 600. */
public final class PrivateFiles {
    static final Set<PosixFilePermission> FOLDER = Set.copyOf(PosixFilePermissions.fromString("rwx------"));
    private static final Set<PosixFilePermission> FILE = Set.copyOf(PosixFilePermissions.fromString("rw-------"));

    private PrivateFiles() {}

    public static void createFolders(Path folder) throws IOException {
        Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(FOLDER));
    }

    static FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(file, Set.of(options), PosixFilePermissions.asFileAttribute(FILE));
    }

    /** Makes an empty file for SQLite, which gives its log and its index the mode that it finds. */
    public static void createIfMissing(Path file) throws IOException {
        if (!Files.exists(file)) {
            open(file, CREATE, WRITE).close();
        }
    }

    /**
     * Sets the mode of a file, or of a folder and all in it. A folder gets its own mode last, so one that has it already
     * is skipped, and only the first start reads a large one. Links are not followed.
     */
    static void restrict(Path path) throws IOException {
        PosixFileAttributes found = Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
        Set<PosixFilePermission> wanted = found.isDirectory() ? FOLDER : FILE;
        if (found.isSymbolicLink() || found.permissions().equals(wanted)) {
            return;
        }
        if (found.isDirectory()) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
                for (Path entry : entries) {
                    restrict(entry);
                }
            }
        }
        Files.setPosixFilePermissions(path, wanted);
    }
}

package io.warpline.store.folder;

import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.store.StoreFixture;
import io.warpline.store.backup.Backup;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Retention;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who can read a data folder, and where one may be. */
class DataFolderTest {
    @TempDir
    Path folder;

    private static List<Path> all(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.toList();
        }
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static void assertPrivate(Path root) throws IOException {
        for (Path path : all(root)) {
            assertThat(mode(path)).as("%s", path).isEqualTo(Files.isDirectory(path) ? "rwx------" : "rw-------");
        }
    }

    private static void openToAll(Path root) throws IOException {
        for (Path path : all(root)) {
            Files.setPosixFilePermissions(
                    path, PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwxr-xr-x" : "rw-r--r--"));
        }
    }

    @Test
    void aNewFolderAndItsBackupsArePrivate() throws IOException {
        Path data = folder.resolve("data");
        Path prepared = Files.createDirectory(folder.resolve("prepared"));
        openToAll(prepared);
        try (StoreFixture store = new StoreFixture(data)) {
            store.put("x", matrix(1, 1));
            store.put("scratch", matrix(1, 2), new Retention(false, null), Precondition.NONE);
            assertThat(data.resolve("warpline.db-wal")).exists();
            assertPrivate(data);

            for (Path backup : List.of(prepared, folder.resolve("new"))) {
                Backup.take(data, backup);
                assertPrivate(backup);
            }
        }
    }

    @Test
    void anExistingFolderIsMadePrivate() throws IOException {
        try (StoreFixture store = new StoreFixture(folder)) {
            store.put("x", matrix(1, 1));
        }
        openToAll(folder);

        try (StoreFixture store = new StoreFixture(folder)) {
            assertPrivate(folder);
            assertThat(store.read("x")).containsExactly(1);
        }
    }

    @Test
    void aFolderThatAllUsersShareKeepsItsModeAndSoDoOthersFiles() throws IOException {
        Path foreign = Files.writeString(folder.resolve("notes.txt"), "");
        openToAll(folder);
        Files.setAttribute(folder, "unix:mode", Integer.parseInt("1777", 8));

        new StoreFixture(folder).close();

        assertThat(mode(folder)).isEqualTo("rwxrwxrwx");
        assertThat(mode(foreign)).isEqualTo("rw-r--r--");
        assertPrivate(folder.resolve("warpline.db"));
    }

    @Test
    void aFolderOnANetworkFileSystemIsRefused() throws IOException {
        Path top = folder.toRealPath();
        for (String name : List.of("my share/disk", "my shares", "s3")) {
            Files.createDirectories(top.resolve(name));
        }
        Files.createSymbolicLink(top.resolve("link"), top.resolve("my share"));
        MountTable mounts = new MountTable("""
                systemd-1 TOP/my\\040share autofs rw 0 0
                files:/export TOP/my\\040share nfs4 rw,vers=4.2 0 0
                /dev/sdb TOP/my\\040share/disk xfs rw 0 0
                mountpoint-s3 TOP/s3 fuse rw 0 0
                /dev/sda / ext4 rw 0 0
                """.replace("TOP", top.toString()));

        for (String name : List.of("my share", "my share/not/made/yet", "link/data", "s3")) {
            assertThatThrownBy(() -> DataFolder.requireLocal(top.resolve(name), mounts))
                    .isInstanceOf(UnusableStorageException.class)
                    .hasMessageContaining("network file system");
        }
        for (String name : List.of("data", "my shares", "my share/disk/data")) {
            assertThatCode(() -> DataFolder.requireLocal(top.resolve(name), mounts))
                    .doesNotThrowAnyException();
        }
    }
}

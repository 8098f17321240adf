package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.key;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.backup.Backup;
import io.warpline.store.backup.BlobCopy;
import io.warpline.store.db.Database.Write;
import io.warpline.store.folder.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class FolderStoreTest extends TensorStoreTest {
    private Path data;

    @Override
    StorageLocation newPlace() {
        data = folder.resolve("my data?mode=ro 100%");
        return new StorageLocation.Folder(data);
    }

    @Test
    void scratchTensorsEndWithTheProcess() {
        store.put("kept", matrix(1, 1));
        store.put("scratch", matrix(1, 2), new Retention(false, null), Precondition.NONE);
        store.append("scratch", matrix(1, 3));
        restart();
        store.storage.sweep();
        assertThat(store.read("scratch")).isNull();
        assertThat(store.read("kept")).containsExactly(1);
        assertThat(store.count("blobs")).isEqualTo(1);
    }

    @Test
    void aLogThatHasGrownIsTrimmed() {
        store.storage
                .database()
                .change(
                        Write.SCRATCH,
                        tx -> tx.sql(
                                        "insert into idempotency_keys (tenant, name, fingerprint, answer, expires_at) values ('a', 'k', '', zeroblob(70000000), 1e15)")
                                .update());
        store.storage.sweep();
        assertThat(data.resolve("warpline.db-wal")).isEmptyFile();
    }

    @Test
    void blobsWithoutTheirRecordsAreRefusedAndKept() throws IOException {
        store.put("x", matrix(1, 1));
        store.close();
        Files.delete(data.resolve("warpline.db"));
        assertThatThrownBy(() -> new StoreFixture(data)).hasMessageContaining("has blobs but no warpline.db");
        assertThat(store.files()).hasSize(1);
    }

    @Test
    void aBackupHasTheColumnNamesOfAllButScratch() throws IOException {
        putTable("x", Retention.LASTING, "a", "b");
        putTable("scratch", new Retention(false, null), "c", "d");
        Backup.take(data, folder.resolve("copy"));

        try (StoreFixture restored = new StoreFixture(folder.resolve("copy"))) {
            assertThat(restored.tensors.describe(key("x")).columns()).containsExactly("a", "b");
            restored.delete("x");
            assertNoColumnNames(restored);
        }
    }

    @Test
    void aBackupHoldsTheMomentAndNoScratch() throws IOException {
        store.put("x", matrix(1, 1));
        store.append("x", matrix(1, 2));
        store.put("scratch", matrix(1, 3), new Retention(false, null), Precondition.NONE);
        Path copy = folder.resolve("it's a copy?");
        BlobCopy.Report report = Backup.take(data, copy);
        store.delete("x");
        store.storage.sweep();

        assertThat(report.blobs()).isEqualTo(2);
        assertThat(report.damage()).isEmpty();
        assertThatThrownBy(() -> Backup.take(data, copy)).hasMessageContaining("is not empty");
        try (StoreFixture restored = new StoreFixture(copy)) {
            assertThat(restored.read("x")).containsExactly(1, 2);
            assertThat(restored.read("scratch")).isNull();
        }
    }

    @Test
    void theSweepWaitsForABackup() throws IOException {
        store.put("x", matrix(1, 1));
        try (var _ = new DataFolder(data).lockAgainstRemoval()) {
            store.delete("x");
            store.storage.sweep();
            assertThat(store.files()).hasSize(1);
        }
        store.storage.sweep();
        assertThat(store.files()).isEmpty();
    }

    @Test
    void aBackupNamesWhatIsDamagedAndCopiesTheRest() throws IOException {
        store.put("lost", matrix(1, 1));
        Files.writeString(data.resolve(store.files().getFirst()), "x");
        store.put("kept", matrix(1, 2));
        assertThat(Backup.take(data, folder.resolve("copy")).damage())
                .singleElement()
                .asString()
                .contains("\"lost\" is damaged");
        try (StoreFixture restored = new StoreFixture(folder.resolve("copy"))) {
            assertThat(restored.read("kept")).containsExactly(2);
        }
    }
}

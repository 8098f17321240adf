package io.warpline.store.cluster;

import static io.warpline.store.StoreFixture.matrix;
import static io.warpline.store.tensor.TensorStoreTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.store.ClusterLocation;
import io.warpline.store.ExternalServer;
import io.warpline.store.StoreFixture;
import io.warpline.store.backup.Adoption;
import io.warpline.store.backup.Backup;
import io.warpline.store.backup.BlobCopy;
import io.warpline.store.backup.Import;
import io.warpline.store.db.UnusableStorageException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No database removes objects that another one uses, and no instance writes to a bucket that the others don't read. */
class OwnershipIT {
    private static final String WRONG_BUCKET = "is not the one that holds this database's blobs";

    @TempDir
    Path folder;

    private ClusterLocation original;

    @BeforeEach
    void makeADatabase() {
        original = new ClusterLocation().withNewDatabase();
    }

    /** Replaces {@code x}, and removes the object of its old value. */
    private static void replace(ClusterLocation location, int value) {
        try (StoreFixture store = new StoreFixture(location)) {
            store.put("x", matrix(1, value));
            store.storage.sweep();
            assertThat(store.files()).hasSize(1);
        }
    }

    private static void assertHolds(ClusterLocation location, int value) {
        try (StoreFixture store = new StoreFixture(location)) {
            assertThat(store.read("x")).containsExactly(value);
        }
    }

    private static void assertUnusable(String why, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(UnusableStorageException.class).hasMessageContaining(why);
    }

    private ClusterLocation restoredCopy() throws IOException {
        return original.withNewDatabase().restore(original.dump(folder.resolve("dump")));
    }

    private void assertIndependentAfterAFork(ClusterLocation copy) throws IOException, SQLException {
        assertUnusable("warpline fork", () -> new StoreFixture(copy));

        BlobCopy.Report report = Adoption.fork(copy.cluster());

        assertThat(report.blobs()).isOne();
        assertThat(report.damage()).isEmpty();
        assertHolds(copy, 1);
        replace(copy, 2);
        assertHolds(original, 1);
        replace(original, 3);
        assertHolds(copy, 2);
    }

    @Test
    void anImportIntoTheSameBucketTakesKeysOfItsOwn() throws IOException, SQLException {
        replace(original, 1);
        ClusterLocation copy = original.withNewDatabase();
        Backup.take(original.cluster(), folder.resolve("backup"));
        Import.run(folder.resolve("backup"), copy.cluster());

        replace(copy, 2);

        assertHolds(original, 1);
    }

    @Test
    void aRestoredDumpServesOnlyOnceItIsForked() throws IOException, SQLException {
        replace(original, 1);
        assertIndependentAfterAFork(restoredCopy());
    }

    @Test
    void aCopyFromATemplateServesOnlyOnceItIsForked() throws IOException, SQLException {
        replace(original, 1);
        assertIndependentAfterAFork(original.withDatabaseFrom(original.databaseName()));
    }

    @Test
    void aCopyOfTheServersFilesServesOnlyOnceItIsForked() throws IOException, SQLException {
        ExternalServer first = ExternalServer.newPostgres();
        original = original.at(first, ExternalServer.USER);
        replace(original, 1);
        first.crash();
        ExternalServer second = first.copy();
        try {
            original = original.at(first, ExternalServer.USER);
            assertIndependentAfterAFork(original.at(second, ExternalServer.USER));
        } finally {
            first.crash();
            second.crash();
        }
    }

    @Test
    void afterATakeoverTheOriginalNeitherRemovesNorServes() throws IOException, SQLException {
        replace(original, 1);
        ClusterLocation copy = restoredCopy();
        try (StoreFixture running = new StoreFixture(original)) {
            assertThat(Adoption.takeOver(copy.cluster()).damage()).isEmpty();

            running.delete("x");
            assertUnusable("another database took over", running.storage::sweep);
            assertRefused(Code.STORAGE_UNAVAILABLE, "database", () -> running.put("y", matrix(1, 2)));
        }
        assertUnusable("another database took over", () -> new StoreFixture(original));
        assertHolds(copy, 1);
    }

    @Test
    void aTakeoverNamesWhatTheOriginalRemovedAfterTheDump() throws IOException, SQLException {
        replace(original, 1);
        ClusterLocation copy = restoredCopy();
        replace(original, 2);

        assertThat(Adoption.takeOver(copy.cluster()).damage())
                .singleElement()
                .asString()
                .contains("\"x\" is damaged");
    }

    /** A failover to a replica that lagged keeps the database's identity and address, and loses its last rows. */
    @Test
    void aDatabaseThatHasLostWritesIsRefusedUntilATakeover() throws IOException, SQLException {
        replace(original, 1);
        original.sql()
                .sql("update ownership set issued_mark = issued_mark - 1, confirmed_mark = confirmed_mark - 1")
                .update();

        assertUnusable("it has lost writes", () -> new StoreFixture(original));
        Adoption.takeOver(original.cluster());
        assertHolds(original, 1);
    }

    @Test
    void upkeepDoesNotMakeTheOriginalACopy() {
        replace(original, 1);
        for (String upkeep : List.of("vacuum freeze cluster", "vacuum full cluster", "reindex table cluster")) {
            original.sql().sql(upkeep).update();
            assertHolds(original, 1);
        }
    }

    @Test
    void theSecondBucketOfANewDatabaseIsRefused() {
        ClusterLocation mixed = original.withBucketOf(new ClusterLocation());
        try (StoreFixture _ = new StoreFixture(original)) {
            assertUnusable(WRONG_BUCKET, () -> new StoreFixture(mixed));
        }
    }

    @Test
    void ofTwoFirstInstancesWithDifferentBucketsOneStarts() {
        List<CompletableFuture<Void>> starts = Stream.of(original, original.withBucketOf(new ClusterLocation()))
                .map(location -> CompletableFuture.runAsync(
                        () -> new StoreFixture(location).close(), Thread.ofPlatform()::start))
                .toList();

        assertThat(starts.stream()
                        .map(start -> start.handle((_, failure) -> failure == null ? "started" : failure.getMessage())
                                .join()))
                .satisfiesExactlyInAnyOrder(
                        outcome -> assertThat(outcome).isEqualTo("started"),
                        outcome -> assertThat(outcome).contains(WRONG_BUCKET));
    }

    @Test
    void noCommandTakesTheWrongBucket() {
        replace(original, 1);
        ClusterLocation mixed = original.withBucketOf(new ClusterLocation());

        assertUnusable(WRONG_BUCKET, () -> Backup.take(mixed.cluster(), folder.resolve("backup")));
        assertUnusable("none of this database's blobs", () -> Adoption.fork(mixed.cluster()));
        assertUnusable("none of this database's blobs", () -> Adoption.takeOver(mixed.cluster()));

        assertThat(folder.resolve("backup")).doesNotExist();
        assertHolds(original, 1);
    }
}

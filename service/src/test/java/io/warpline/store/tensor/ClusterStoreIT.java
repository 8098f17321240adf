package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.key;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.ClusterLocation;
import io.warpline.store.ExternalServer;
import io.warpline.store.RowWrites;
import io.warpline.store.Storage;
import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.backup.Backup;
import io.warpline.store.backup.Import;
import io.warpline.store.backup.RecordCopy;
import io.warpline.store.blob.Content;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.tensor.HostTensor;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The store on PostgreSQL and S3, and what two instances can do to each other there. */
class ClusterStoreIT extends TensorStoreTest {
    private static final Duration GRACE = Duration.ofMinutes(10);

    private ClusterLocation location;

    @Override
    StorageLocation newPlace() {
        location = new ClusterLocation();
        return location;
    }

    private void useGrace() {
        store.close();
        location = new ClusterLocation(GRACE);
        store = new StoreFixture(location);
    }

    private void putPieces(int count) {
        store.put("x", matrix(1, 0));
        IntStream.range(1, count).forEach(value -> store.append("x", matrix(1, value)));
    }

    @Test
    void aCursorThatPostgresCannotHoldIsTheClientsFault() {
        assertRefused(
                Code.MALFORMED_PARAMETER,
                "NUL",
                () -> store.tensors.list(StoreFixture.TENANT, NameFilter.ALL, "a\0", 10));
    }

    @Test
    void appendsThroughTwoInstancesAreAllKeptWhileBothMergeAndSweep() {
        useGrace();
        store.put("x", matrix(1, 0));
        Map<Long, Integer> rows = new ConcurrentHashMap<>(Map.of(0L, 0));
        try (StoreFixture other = new StoreFixture(location);
                ExecutorService threads = Executors.newFixedThreadPool(6)) {
            IntStream.rangeClosed(1, 60)
                    .mapToObj(value -> CompletableFuture.runAsync(
                            () -> {
                                StoreFixture through = value % 2 == 0 ? store : other;
                                rows.put(through.append("x", matrix(1, value)).start(), value);
                                through.storage.merge();
                                through.storage.sweep();
                            },
                            threads))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(other.read("x"))
                    .hasSize(61)
                    .containsExactly(LongStream.range(0, 61).mapToInt(rows::get).toArray());
            assertThat(other.count("pieces where retired is null")).isLessThan(40);
        }
    }

    /** The other's merged piece ends where this run's first piece does, so the count of pieces in the run is unchanged. */
    @Test
    void aMergeIsDroppedIfAnotherInstanceReplacedOneOfItsPieces() {
        putPieces(3);
        try (Snapshot seen = store.snapshot("x")) {
            StoredTensor tensor = seen.find("x").orElseThrow();
            List<Piece> pieces = tensor.pieces(0);
            Piece second = pieces.get(1);
            int intact = store.storage.database().write(Database.Write.ADDING, tx -> {
                long tick = TensorRecords.tick(tx, StoreFixture.TENANT, Instant.now());
                TensorRecords.retire(tx, key("x"), 0, second.toVersion(), tick);
                TensorRecords.add(tx, key("x"), new Piece(tick, 0, second.toVersion(), 0, 2, 0, second.blob()));
                return TensorRecords.countCurrent(tx, tensor.record(), second.fromVersion(), tensor.version());
            });
            assertThat(intact).isEqualTo(1);
        }
    }

    @Test
    void anotherInstancesSweepLeavesAReaderItsGraceAndThenItIsToldToRetry() {
        useGrace();
        store.put("x", matrix(1, 1));
        try (StoreFixture other = new StoreFixture(location);
                Snapshot snapshot = store.snapshot("x")) {
            StoredTensor old = snapshot.find("x").orElseThrow();
            List<Piece> pieces = old.pieces(0);
            other.put("x", matrix(1, 2));
            other.storage.sweep();
            assertThat(StoreFixture.values(old)).containsExactly(1);

            other.pass(GRACE.plusSeconds(1));
            other.storage.sweep();

            assertThat(store.files()).hasSize(1);
            assertRefused(Code.STORAGE_UNAVAILABLE, "no longer kept", () -> StoreFixture.values(old));
            assertRefused(Code.STORAGE_UNAVAILABLE, "no longer kept", () -> old.apply(pieces, 0, 4, (_, _) -> {}));
            assertRefused(
                    Code.STORAGE_UNAVAILABLE,
                    "no longer kept",
                    () -> store.storage.database().change(Database.Write.ADDING, tx -> snapshot.pin(tx, "job")));
        }
    }

    @Test
    void theQuotaCountsEveryInstancesWritesAndNotWhatIsInItsGrace() {
        useGrace();
        HostTensor large = matrix(1, new int[1000]);
        store.storage.withQuota(new Quota(6000));
        try (StoreFixture other = new StoreFixture(location)) {
            var underWay = other.tensors.stagePut(key("x"), Content.of(large), Retention.LASTING, Precondition.NONE);
            assertRefused(Code.QUOTA_FULL, "quota", () -> store.put("y", large));
            StoreFixture.commit(other.storage, underWay);
            other.delete("x");
        }

        store.put("y", large);

        assertThat(store.files()).hasSize(2);
    }

    @Test
    void aWriteUnderWayOutlastsAnotherInstancesStartAndSweep() {
        var staged = store.tensors.stagePut(key("x"), Content.of(matrix(1, 1)), Retention.LASTING, Precondition.NONE);
        try (StoreFixture other = new StoreFixture(location)) {
            other.storage.sweep();
            StoreFixture.commit(store.storage, staged);
            assertThat(other.read("x")).containsExactly(1);
        }
    }

    @Test
    void aWriteThatWasTakenForAbandonedIsRefusedAndLeavesNoFile() {
        try (StoreFixture other = new StoreFixture(location)) {
            other.pass(Duration.ofHours(7));
            store.observer = step -> {
                if (step.equals("written")) {
                    other.storage.sweep();
                    assertThat(other.count("blobs")).isZero();
                }
            };
            assertRefused(Code.STORAGE_UNAVAILABLE, "abandoned", () -> store.put("x", matrix(1, 1)));
        }
        store.storage.sweep();

        assertThat(store.files()).isEmpty();
        assertThat(store.count("blobs")).isZero();
    }

    @Test
    void aRetryThatOvertakesItsFirstRequestOnAnotherInstanceHasOneEffectAndOneAnswer() {
        for (boolean conditional : List.of(false, true)) {
            long version = store.put("x", matrix(1, 1)).version();
            Precondition condition = conditional ? new Precondition("" + version, null) : Precondition.NONE;
            Function<StoreFixture, RowWrites.Answer> append = through -> {
                try (var claim = through.storage.keys().claim(StoreFixture.TENANT, "key " + conditional)) {
                    return new RowWrites(through.storage, key("x"), condition, claim, StoreFixture.MEMORY)
                            .append(matrix(1, 2), List.of());
                }
            };
            List<RowWrites.Answer> retried = new ArrayList<>();
            try (StoreFixture other = new StoreFixture(location)) {
                store.observer = step -> {
                    if (step.equals("synced")) {
                        store.observer = _ -> {};
                        retried.add(append.apply(other));
                    }
                };
                assertThat(append.apply(store)).isEqualTo(retried.getFirst());
            }
            assertThat(store.read("x")).containsExactly(1, 2);
        }
    }

    @Test
    void anInstanceThatStallsInATransactionLosesItAndItsLocks() {
        Cluster usual = location.cluster();
        Cluster brief = new Cluster(usual.database(), usual.bucket(), Duration.ofSeconds(6), Duration.ZERO);
        try (Storage stalled = Storage.join(brief, _ -> {})) {
            assertRefused(
                    Code.STORAGE_UNAVAILABLE,
                    "database",
                    () -> stalled.database().change(Database.Write.ADDING, tx -> {
                        tx.lockTenant(StoreFixture.TENANT);
                        store.put("x", matrix(1, 1));
                    }));
            assertThat(stalled.tensors().find(key("x"))).isPresent();
        }
    }

    @Test
    void aLargeBlobGoesInPartsAndOneThatBreaksOffLeavesNone() {
        int[] values = IntStream.range(0, 5_000_000).toArray();
        HostTensor tensor = matrix(1, values);
        Content broken = new Content(tensor.type(), (offset, _) -> {
            if (offset > 15 << 20) {
                assertThat(location.unfinishedUploads()).isEqualTo(1);
                throw new Problem(Code.BODY_TIMEOUT, "the body stopped.");
            }
        });

        store.put("x", tensor);
        assertRefused(
                Code.BODY_TIMEOUT,
                "stopped",
                () -> store.tensors.stagePut(key("x"), broken, Retention.LASTING, Precondition.NONE));

        assertThat(Arrays.mismatch(store.read("x"), values)).isEqualTo(-1);
        assertThat(location.unfinishedUploads()).isZero();
        assertThat(store.files()).hasSize(1);
        assertThat(store.storage.files().bufferBytesFor(1L << 40) * 10_000).isBetween(1L << 40, (1L << 40) + 10_000);
    }

    @Test
    void theDatabasesOwnerNeedsNoSuperuser() {
        assertThat(store.count("pg_roles where rolname = current_user and not rolsuper"))
                .isOne();
    }

    @Test
    void behindAPoolerByTransactionTheQueueLeavesSyncingOn() throws SQLException {
        ExternalServer pooler = ExternalServer.POSTGRES.newPooler();
        ClusterLocation direct = location.withNewDatabase();
        // With this default, a write is synced only if its own transaction asks for that.
        direct.sql()
                .sql("alter database " + direct.databaseName() + " set synchronous_commit = local")
                .update();
        ClusterLocation pooled = direct.at(pooler, direct.databaseName() + "?prepareThreshold=0");
        Function<Transaction, String> setting =
                tx -> tx.sql("show synchronous_commit").query(String.class).single();
        try (StoreFixture behind = new StoreFixture(pooled)) {
            Database database = behind.storage.database();
            for (int round = 0; round < 10; round++) {
                try (Connection queue = database.dataSource().getConnection()) {
                    assertThat(setting.apply(new Transaction(queue, true))).isEqualTo("off");
                    queue.commit();
                }
                assertThat(database.read(setting)).isEqualTo("local");
                assertThat(database.write(Database.Write.ADDING, setting)).isEqualTo("on");
                behind.put("x", matrix(1, round));
                behind.storage.sweep();
            }
            assertThat(behind.read("x")).containsExactly(9);
        } finally {
            pooler.crash();
        }
    }

    @Test
    void aWrongPasswordOrKeyIsRefusedAndNotShown() {
        Cluster.Postgres database = location.cluster().database();
        Cluster.S3 bucket = location.cluster().bucket();
        for (Cluster wrong : List.of(
                new Cluster(new Cluster.Postgres(database.url(), database.user(), "mistyped"), bucket, GRACE, GRACE),
                new Cluster(
                        database,
                        new Cluster.S3(
                                bucket.name(), bucket.endpoint(), bucket.region(), bucket.accessKey(), "mistyped"),
                        GRACE,
                        GRACE))) {
            assertThatThrownBy(() -> Storage.join(wrong, _ -> {}))
                    .isInstanceOf(UnusableStorageException.class)
                    .hasMessageContaining("cannot be used")
                    .hasMessageNotContainingAny("mistyped", ExternalServer.SECRET);
            assertThat(wrong.toString()).doesNotContain("mistyped", ExternalServer.SECRET);
        }
    }

    @Test
    void aBackupIsAFolderThatOpensAloneOrIsImportedAgain() throws IOException, SQLException {
        putPieces(3);
        Path copy = folder.resolve("copy");
        ClusterLocation next = new ClusterLocation();

        assertThat(Backup.take(location.cluster(), copy).blobs()).isEqualTo(3);

        try (StoreFixture alone = new StoreFixture(copy)) {
            assertThat(alone.tensors.info(key("x"))).isEqualTo(store.tensors.info(key("x")));
            alone.append("x", matrix(1, 3));
            alone.put("scratch", matrix(1, 9), new Retention(false, null), Precondition.NONE);
            assertThatThrownBy(() -> Import.run(copy, next.cluster()))
                    .hasMessageContaining("Another Warpline is using");
        }
        assertThatThrownBy(() -> Import.run(copy, location.cluster()))
                .hasMessageContaining("has already been written to");
        assertThat(Import.run(copy, next.cluster()).blobs()).isEqualTo(4);
        try (StoreFixture imported = new StoreFixture(next)) {
            assertThat(imported.read("x")).containsExactly(0, 1, 2, 3);
            assertThat(imported.read("scratch")).isNull();
        }
    }

    @Test
    void columnNamesGoIntoABackupAndThroughAnImport() throws IOException, SQLException {
        putTable("x", Retention.LASTING, "price", "größe");
        Path copy = folder.resolve("copy");
        ClusterLocation next = new ClusterLocation();

        Backup.take(location.cluster(), copy);
        try (StoreFixture alone = new StoreFixture(copy)) {
            assertThat(alone.tensors.describe(key("x")).columns()).containsExactly("price", "größe");
        }
        Import.run(copy, next.cluster());
        try (StoreFixture imported = new StoreFixture(next)) {
            assertThat(imported.tensors.describe(key("x")).columns()).containsExactly("price", "größe");
        }
    }

    @Test
    void aBackupLeavesOutTheVersionsThatAreKeptForReaders() throws IOException, SQLException {
        useGrace();
        IntStream.range(0, 5).forEach(value -> store.put("x", matrix(1, value)));
        Path copy = folder.resolve("copy");

        assertThat(Backup.take(location.cluster(), copy).blobs()).isOne();

        try (StoreFixture alone = new StoreFixture(copy)) {
            alone.storage.sweep();
            assertThat(alone.read("x")).containsExactly(4);
            assertThat(alone.count("blobs")).isOne();
        }
    }

    /** A demoted primary refuses writes with the same SQLSTATE as a session that is read-only. */
    @Test
    void connectionsThatCanNoLongerWriteAreReplaced() {
        store.storage
                .database()
                .change(
                        Write.BOOKKEEPING,
                        tx -> tx.sql("set default_transaction_read_only = on").update());

        assertRefused(Code.STORAGE_UNAVAILABLE, "database", () -> store.put("x", matrix(1, 1)));

        store.put("x", matrix(1, 2));
        assertThat(store.read("x")).containsExactly(2);
    }

    @Test
    void noConnectionIsMadeToAServerThatCannotWrite() {
        ClusterLocation standby = location.withNewDatabase();
        location.sql()
                .sql("alter database " + standby.databaseName() + " set default_transaction_read_only = on")
                .update();

        assertThatThrownBy(() ->
                        PostgresDatabase.source(standby.cluster().database()).getConnection())
                .hasMessageContaining("targetServerType: primary");
    }

    @Test
    void theSweepWaitsForABackup() throws SQLException {
        store.put("x", matrix(1, 1));
        try (Connection backup = PostgresDatabase.beginLong(location.cluster().database())) {
            PostgresDatabase.lockAgainstRemoval(backup);
            store.delete("x");
            store.storage.sweep();
            assertThat(store.files()).hasSize(1);
        }
        await().until(() -> {
            store.storage.sweep();
            return store.files().isEmpty();
        });
    }

    @Test
    void bothSchemasHaveTheColumnsThatACopyTakes() {
        List<String> shared = location.sql().sql("""
                select table_name || '.' || column_name from information_schema.columns
                where table_schema = current_schema() and table_name not in ('flyway_schema_history', 'cluster', 'ownership')""").query(String.class).list();
        try (StoreFixture alone = new StoreFixture(folder)) {
            List<String> own = alone.storage
                    .database()
                    .read(tx -> tx.sql("""
                    select tables.name || '.' || columns.name from sqlite_master tables, pragma_table_info(tables.name) columns
                    where tables.type = 'table' and tables.name <> 'flyway_schema_history'""").query(String.class).list());
            assertThat(shared).containsExactlyInAnyOrderElementsOf(own);
        }
        assertThat(shared.stream().map(column -> column.substring(0, column.indexOf('.'))))
                .hasSameElementsAs(RecordCopy.TABLES);
    }
}

package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.indices;
import static io.warpline.store.StoreFixture.key;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.format.Decoder;
import io.warpline.format.Format;
import io.warpline.format.Payload;
import io.warpline.format.io.Limits;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys;
import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database.Column;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Schema;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tests of stored tensors that run against both a data folder and a cluster. */
public abstract class TensorStoreTest {
    record Answer(int number) {}

    @TempDir
    Path folder;

    StoreFixture store;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        store = new StoreFixture(newPlace());
    }

    @AfterEach
    void close() {
        if (store != null) {
            store.close();
        }
    }

    void restart() {
        store.close();
        store = new StoreFixture(store.location);
    }

    public static void assertRefused(Code code, String detail, Runnable call) {
        assertThatThrownBy(call::run)
                .hasMessageContaining(detail)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code));
    }

    void putTable(String name, Retention retention, String first, String second) {
        Content table = Content.of(matrix(2, 1, 2)).withColumnNames(List.of(first, second));
        StoreFixture.commit(store.storage, store.tensors.stagePut(key(name), table, retention, Precondition.NONE));
    }

    /** Neither the names nor their share of the quota may outlast their tensor. */
    static void assertNoColumnNames(StoreFixture store) {
        long left = store.storage
                .database()
                .read(tx -> tx.sql(
                                "select (select count(*) from column_names) + (select sum(record_bytes) from tenants)")
                        .query(Long.class)
                        .single());
        assertThat(left).isZero();
    }

    @Test
    void columnNamesLastThroughAppendsAndRestartsUntilTheTensorExpires() {
        putTable("x", Retention.LASTING, "old", "names");
        putTable("x", new Retention(true, Duration.ofHours(1)), "price", "nul\0");
        IntStream.range(0, 20).forEach(row -> store.append("x", matrix(2, row, row)));
        store.storage.sweep();
        restart();
        assertThat(store.tensors.describe(key("x")).columns()).containsExactly("price", "nul\0");

        store.pass(Duration.ofHours(2));
        store.storage.sweep();
        assertNoColumnNames(store);
    }

    @Test
    void aBlobIsASafetensorsFile() throws IOException {
        store.put("x", matrix(2, 1, 2, 3, 4));
        try (InputStream file =
                new ByteArrayInputStream(store.location.content(store.files().getFirst()))) {
            var archive = (Payload.Archive) new Decoder(Limits.DEFAULT, StoreFixture.MEMORY)
                    .read(file, -1, Map.of("Content-Type", Format.SAFETENSORS.mediaType())::get);
            assertThat(StoreFixture.values(
                            (HostTensor) archive.members().get("rows").operand()))
                    .containsExactly(1, 2, 3, 4);
        }
    }

    @Test
    void aVersionIsNeverUsedAgainEvenIfTheClockGoesBack() {
        store.pass(Duration.ofDays(1));
        long first = store.put("x", matrix(1, 1)).version();
        store.delete("x");
        restart();
        assertThat(store.put("x", matrix(1, 1)).version()).isGreaterThan(first);
    }

    @Test
    void ofTwoWritersWithTheSameConditionOneWins() {
        Precondition unchanged =
                new Precondition("\"" + store.put("x", matrix(1, 1)).version() + "\"", null);
        var first = store.tensors.stagePut(key("x"), Content.of(matrix(1, 2)), Retention.LASTING, unchanged);
        var second = store.tensors.stageAppend(store.tensors.info(key("x")), Content.of(matrix(1, 3)), unchanged);
        StoreFixture.commit(store.storage, first);
        assertRefused(Code.PRECONDITION_FAILED, "\"x\" has version", () -> StoreFixture.commit(store.storage, second));
        store.storage.sweep();
        assertThat(store.read("x")).containsExactly(2);
        assertThat(store.files()).hasSize(1);
    }

    @Test
    void rowsAreNotAppliedToATensorThatTheyNoLongerFit() {
        TensorInfo seen = store.put("x", matrix(1, 1, 2, 3));
        var append = store.tensors.stageAppend(seen, Content.of(matrix(1, 4)), Precondition.NONE);
        var update = store.tensors.stageUpdate(seen, indices(2), matrix(1, 4), Precondition.NONE);
        store.put("x", matrix(1, 5));
        assertRefused(Code.CONFLICT, "were not applied", () -> StoreFixture.commit(store.storage, update));
        store.put("x", matrix(2, 5, 6));
        assertRefused(Code.CONFLICT, "were not applied", () -> StoreFixture.commit(store.storage, append));
        assertThat(store.read("x")).containsExactly(5, 6);
    }

    @Test
    void aNegativeRowIsReplacedThoughAppendsCommitFirst() {
        TensorInfo seen = store.put("x", matrix(1, 1, 2, 3));
        var update = store.tensors.stageUpdate(seen, indices(-1, 0), matrix(1, 30, 10), Precondition.NONE);
        var late = store.tensors.stageUpdate(seen, indices(-1), matrix(1, 0), Precondition.NONE);
        store.append("x", matrix(1, 4));
        StoreFixture.commit(store.storage, update);
        assertThat(store.read("x")).containsExactly(10, 2, 30, 4);

        store.put("x", matrix(1, 5, 6, 7, 8));
        assertRefused(Code.CONFLICT, "were not applied", () -> StoreFixture.commit(store.storage, late));
    }

    /** The number just before a version stands for a write that a restore has undone. */
    @Test
    void aCopyIsPatchedOnlyFromAnAncestorHoweverThePiecesAreMerged() {
        store.put("x", matrix(1, new int[1000]));
        List<Long> versions = new ArrayList<>();
        for (int round = 1; round <= 3; round++) {
            for (int row = 0; row < 20; row++) {
                versions.add(store.append("x", matrix(1, row)).info().version());
            }
            store.storage.merge();
            try (Snapshot snapshot = store.snapshot("x")) {
                StoredTensor tensor = snapshot.find("x").orElseThrow();
                assertThat(tensor.pieces(0)).hasSizeLessThan(10);
                for (long version : List.of(versions.get(1), versions.get(versions.size() - 2))) {
                    assertThat(rowsSentSince(tensor, version)).isLessThanOrEqualTo(versions.size());
                    assertThat(rowsSentSince(tensor, version - 1)).isEqualTo(1000 + versions.size());
                }
            }
        }
    }

    private static long rowsSentSince(StoredTensor tensor, long version) {
        AtomicLong sent = new AtomicLong();
        tensor.readChangesSince(version, (_, bytes) -> sent.addAndGet(bytes.byteSize()));
        return sent.get() / Integer.BYTES;
    }

    private StagedPuts stageBoth(int[] values, Precondition onTheSecond) {
        Content content = Content.of(matrix(1, values));
        return StagedPuts.stage(
                store.tensors,
                StoreFixture.TENANT,
                List.of(
                        new StagedPuts.Put("x", content, Retention.LASTING, Precondition.NONE),
                        new StagedPuts.Put("y", content, Retention.LASTING, onTheSecond)));
    }

    @Test
    void severalPutsAreUndoneTogetherIfTheLastIsRefused() {
        try (StagedPuts both = stageBoth(new int[] {1}, new Precondition(null, "*"))) {
            store.put("y", matrix(1, 2));
            assertRefused(
                    Code.PRECONDITION_FAILED,
                    "\"y\"",
                    () -> store.storage.database().write(both.kind(), both::commit));
        }
        store.storage.sweep();

        assertThat(store.read("x")).isNull();
        assertThat(store.files()).hasSize(1);
    }

    @Test
    void severalPutsCountOnTheRoomOfAllThatTheyReplace() {
        store.storage.withQuota(new Quota(10_000));
        for (int round = 0; round < 3; round++) {
            try (StagedPuts both = stageBoth(new int[1000], Precondition.NONE)) {
                store.storage.database().write(both.kind(), both::commit);
            }
        }

        assertRefused(Code.QUOTA_FULL, "quota", () -> stageBoth(new int[1500], Precondition.NONE));
        store.storage.sweep();
        assertThat(store.read("x")).hasSize(1000);
        assertThat(store.files()).hasSize(2);
    }

    @Test
    void aTensorEndsWhenItsTimeIsUp() {
        store.put("x", matrix(1, 1), new Retention(true, Duration.ofHours(1)), Precondition.NONE);
        store.pass(Duration.ofMinutes(59));
        store.append("x", matrix(1, 2));
        store.pass(Duration.ofMinutes(1));
        assertThat(store.read("x")).isNull();
        assertThat(store.tensors.list(StoreFixture.TENANT, NameFilter.ALL, "", 10))
                .isEmpty();
        store.storage.sweep();
        assertThat(store.files()).isEmpty();
        assertThat(store.discarded).containsOnly(key("x"));
    }

    @Test
    void aWriteThatFailsBesideTheReadingFailsThePutAndLeavesNothing() {
        int[] values = IntStream.range(0, 3_500_000).toArray();
        store.put("x", matrix(1, values));
        for (int failing : new int[] {1, 3, 4}) {
            AtomicInteger writes = new AtomicInteger();
            store.observer = step -> {
                if (step.equals("half written") && writes.incrementAndGet() == failing) {
                    throw new IOException("No space left on device");
                }
            };
            assertThatThrownBy(() -> store.put("x", matrix(1, new int[values.length])))
                    .isInstanceOfAny(Problem.class, UncheckedIOException.class);
            assertThat(writes).hasValue(failing);
        }
        assertThat(Arrays.mismatch(store.read("x"), values)).isEqualTo(-1);
        assertThat(store.files()).hasSize(1);
    }

    @Test
    void tenantsShareNoNames() {
        store.put("x", matrix(1, 1));
        TensorSource.Key other = new TensorSource.Key("b", "x");
        assertThat(store.tensors.find(other)).isEmpty();
        StoreFixture.commit(
                store.storage,
                store.tensors.stagePut(other, Content.of(matrix(1, 2)), Retention.LASTING, Precondition.NONE));
        StoreFixture.delete(store.storage, other);
        store.storage.sweep();
        assertThat(store.read("x")).containsExactly(1);
    }

    @Test
    void damageIsNamedAndOnlyTheDamagedRowsAreWithheld() throws IOException {
        int[] values = IntStream.range(0, 100_000).toArray();
        store.put("weights", matrix(1, values));
        String path = store.files().getFirst();
        byte[] whole = store.location.content(path);

        byte[] flipped = whole.clone();
        flipped[whole.length - 1] ^= 1;
        store.location.tamper(path, flipped);
        assertRefused(Code.DATA_DAMAGED, "\"weights\" is damaged: its file " + path, () -> store.read("weights"));
        try (Snapshot snapshot = store.snapshot("weights")) {
            assertThat(StoreFixture.values(
                            snapshot.find("weights").orElseThrow().readRows(5, 7, StoreFixture.MEMORY)))
                    .containsExactly(5, 6);
        }
        store.location.tamper(path, Arrays.copyOf(whole, whole.length - 1));
        assertRefused(Code.DATA_DAMAGED, "is cut short", () -> store.read("weights"));
        store.location.tamper(path, null);
        assertRefused(Code.DATA_DAMAGED, "is missing", () -> store.read("weights"));

        store.location.tamper(path, whole);
        assertThat(store.read("weights")).isEqualTo(values);
    }

    @Test
    void aPieceThatTheRecordsLackIsDamageAndNotAHole() {
        store.put("x", matrix(1, 1));
        store.append("x", matrix(1, 2));
        store.append("x", matrix(1, 3));
        store.storage
                .database()
                .change(
                        Write.FREEING,
                        tx -> tx.sql("delete from pieces where start_row = 1").update());
        assertRefused(Code.DATA_DAMAGED, "the records lack", () -> store.read("x"));
    }

    @Test
    void anAnswerIsKeptForADay() {
        IdempotencyKeys keys = store.storage.keys();
        try (var claim = keys.claim("a", "k")) {
            assertRefused(Code.CONFLICT, "still being served", () -> keys.claim("a", "k"));
            assertThat(claim.firstAnswer("request", Map.of("x", matrix(1, 1)), Answer.class))
                    .isEmpty();
            store.storage.database().change(Write.ADDING, tx -> claim.record(tx, new Answer(7)));
        }
        try (var claim = keys.claim("a", "k");
                var foreign = keys.claim("b", "k")) {
            assertThat(claim.firstAnswer("request", Map.of("x", matrix(1, 1)), Answer.class))
                    .contains(new Answer(7));
            assertThat(foreign.firstAnswer("another", Map.of(), Answer.class)).isEmpty();
            assertRefused(
                    Code.IDEMPOTENCY_KEY_REUSED,
                    "different request",
                    () -> claim.firstAnswer("request", Map.of("x", matrix(1, 2)), Answer.class));
            store.pass(Duration.ofHours(24));
            assertThat(claim.firstAnswer("another", Map.of(), Answer.class)).isEmpty();
        }
        store.storage.sweep();
        assertThat(store.count("idempotency_keys")).isZero();
    }

    @Test
    void theSchemaVersionIsThatOfTheLastMigration() {
        assertThat(store.count("flyway_schema_history where cast(version as integer) >= " + Schema.VERSION))
                .isEqualTo(1);
        assertThat(store.count("flyway_schema_history where cast(version as integer) = " + Schema.VERSION))
                .isEqualTo(1);
    }

    @Test
    void aNewerSchemaIsRefused() {
        store.storage
                .database()
                .change(
                        Write.ADDING,
                        tx -> tx.sql("update flyway_schema_history set version = '1000' where installed_rank = 1")
                                .update());
        assertThatThrownBy(this::restart)
                .isInstanceOf(UnusableStorageException.class)
                .hasMessageContaining("newer Warpline: its schema is version 1000");
    }

    @Test
    void theSweepSparesADeadBlobThatAnOwnerStillRefersTo() {
        assertThat(store.storage.database().blobOwners())
                .containsExactlyInAnyOrder(
                        new Column("pieces", "blob"),
                        new Column("jobs", "request_blob"),
                        new Column("jobs", "outputs_blob"));
        store.put("x", matrix(1, 7));
        String path = store.files().getFirst();
        store.storage.database().change(Write.FREEING, tx -> Blobs.release(tx, path));

        store.storage.sweep();

        assertThat(store.read("x")).containsExactly(7);
    }
}

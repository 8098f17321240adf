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

/** What holds wherever tensors are kept. */
public abstract class TensorStoreTest {
    record Answer(int number) {}

    @TempDir
    Path folder;

    StoreFixture shelf;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        shelf = new StoreFixture(newPlace());
    }

    @AfterEach
    void close() {
        if (shelf != null) {
            shelf.close();
        }
    }

    void restart() {
        shelf.close();
        shelf = new StoreFixture(shelf.place);
    }

    public static void assertRefused(Code code, String detail, Runnable call) {
        assertThatThrownBy(call::run)
                .hasMessageContaining(detail)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code));
    }

    @Test
    void aBlobIsASafetensorsFile() throws IOException {
        shelf.put("x", matrix(2, 1, 2, 3, 4));
        try (InputStream file =
                new ByteArrayInputStream(shelf.place.content(shelf.files().getFirst()))) {
            var archive = (Payload.Archive) new Decoder(Limits.DEFAULT, StoreFixture.MEMORY)
                    .read(file, -1, Map.of("Content-Type", Format.SAFETENSORS.mediaType())::get);
            assertThat(StoreFixture.values(
                            (HostTensor) archive.members().get("rows").operand()))
                    .containsExactly(1, 2, 3, 4);
        }
    }

    @Test
    void aVersionIsNeverUsedAgainEvenIfTheClockGoesBack() {
        shelf.pass(Duration.ofDays(1));
        long first = shelf.put("x", matrix(1, 1)).version();
        shelf.delete("x");
        restart();
        assertThat(shelf.put("x", matrix(1, 1)).version()).isGreaterThan(first);
    }

    @Test
    void ofTwoWritersWithTheSameConditionOneWins() {
        Precondition unchanged =
                new Precondition("\"" + shelf.put("x", matrix(1, 1)).version() + "\"", null);
        var first = shelf.tensors.stagePut(key("x"), Content.of(matrix(1, 2)), Retention.LASTING, unchanged);
        var second = shelf.tensors.stageAppend(shelf.tensors.info(key("x")), Content.of(matrix(1, 3)), unchanged);
        StoreFixture.commit(shelf.storage, first);
        assertRefused(Code.PRECONDITION_FAILED, "\"x\" has version", () -> StoreFixture.commit(shelf.storage, second));
        shelf.storage.sweep();
        assertThat(shelf.read("x")).containsExactly(2);
        assertThat(shelf.files()).hasSize(1);
    }

    @Test
    void rowsAreNotAppliedToATensorThatTheyNoLongerFit() {
        TensorInfo seen = shelf.put("x", matrix(1, 1, 2, 3));
        var append = shelf.tensors.stageAppend(seen, Content.of(matrix(1, 4)), Precondition.NONE);
        var update = shelf.tensors.stageUpdate(seen, indices(2), matrix(1, 4), Precondition.NONE);
        shelf.put("x", matrix(1, 5));
        assertRefused(Code.CONFLICT, "were not applied", () -> StoreFixture.commit(shelf.storage, update));
        shelf.put("x", matrix(2, 5, 6));
        assertRefused(Code.CONFLICT, "were not applied", () -> StoreFixture.commit(shelf.storage, append));
        assertThat(shelf.read("x")).containsExactly(5, 6);
    }

    @Test
    void aNegativeRowIsReplacedThoughAppendsCommitFirst() {
        TensorInfo seen = shelf.put("x", matrix(1, 1, 2, 3));
        var update = shelf.tensors.stageUpdate(seen, indices(-1, 0), matrix(1, 30, 10), Precondition.NONE);
        var late = shelf.tensors.stageUpdate(seen, indices(-1), matrix(1, 0), Precondition.NONE);
        shelf.append("x", matrix(1, 4));
        StoreFixture.commit(shelf.storage, update);
        assertThat(shelf.read("x")).containsExactly(10, 2, 30, 4);

        shelf.put("x", matrix(1, 5, 6, 7, 8));
        assertRefused(Code.CONFLICT, "were not applied", () -> StoreFixture.commit(shelf.storage, late));
    }

    /** The number just before a version stands for a write that a restore has undone. */
    @Test
    void aCopyIsPatchedOnlyFromAnAncestorHoweverThePiecesAreMerged() {
        shelf.put("x", matrix(1, new int[1000]));
        List<Long> versions = new ArrayList<>();
        for (int round = 1; round <= 3; round++) {
            for (int row = 0; row < 20; row++) {
                versions.add(shelf.append("x", matrix(1, row)).info().version());
            }
            shelf.storage.merge();
            try (Snapshot snapshot = shelf.snapshot("x")) {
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
                shelf.tensors,
                StoreFixture.TENANT,
                List.of(
                        new StagedPuts.Put("x", content, Retention.LASTING, Precondition.NONE),
                        new StagedPuts.Put("y", content, Retention.LASTING, onTheSecond)));
    }

    @Test
    void severalPutsAreUndoneTogetherIfTheLastIsRefused() {
        try (StagedPuts both = stageBoth(new int[] {1}, new Precondition(null, "*"))) {
            shelf.put("y", matrix(1, 2));
            assertRefused(
                    Code.PRECONDITION_FAILED,
                    "\"y\"",
                    () -> shelf.storage.database().write(both.kind(), both::commit));
        }
        shelf.storage.sweep();

        assertThat(shelf.read("x")).isNull();
        assertThat(shelf.files()).hasSize(1);
    }

    @Test
    void severalPutsCountOnTheRoomOfAllThatTheyReplace() {
        shelf.storage.withQuota(new Quota(10_000));
        for (int round = 0; round < 3; round++) {
            try (StagedPuts both = stageBoth(new int[1000], Precondition.NONE)) {
                shelf.storage.database().write(both.kind(), both::commit);
            }
        }

        assertRefused(Code.QUOTA_FULL, "quota", () -> stageBoth(new int[1500], Precondition.NONE));
        shelf.storage.sweep();
        assertThat(shelf.read("x")).hasSize(1000);
        assertThat(shelf.files()).hasSize(2);
    }

    @Test
    void aTensorEndsWhenItsTimeIsUp() {
        shelf.put("x", matrix(1, 1), new Retention(true, Duration.ofHours(1)), Precondition.NONE);
        shelf.pass(Duration.ofMinutes(59));
        shelf.append("x", matrix(1, 2));
        shelf.pass(Duration.ofMinutes(1));
        assertThat(shelf.read("x")).isNull();
        assertThat(shelf.tensors.list(StoreFixture.TENANT, "", 10)).isEmpty();
        shelf.storage.sweep();
        assertThat(shelf.files()).isEmpty();
        assertThat(shelf.discarded).containsOnly(key("x"));
    }

    @Test
    void aWriteThatFailsBesideTheReadingFailsThePutAndLeavesNothing() {
        int[] values = IntStream.range(0, 3_500_000).toArray();
        shelf.put("x", matrix(1, values));
        for (int failing : new int[] {1, 3, 4}) {
            AtomicInteger writes = new AtomicInteger();
            shelf.observer = step -> {
                if (step.equals("half written") && writes.incrementAndGet() == failing) {
                    throw new IOException("No space left on device");
                }
            };
            assertThatThrownBy(() -> shelf.put("x", matrix(1, new int[values.length])))
                    .isInstanceOfAny(Problem.class, UncheckedIOException.class);
            assertThat(writes).hasValue(failing);
        }
        assertThat(Arrays.mismatch(shelf.read("x"), values)).isEqualTo(-1);
        assertThat(shelf.files()).hasSize(1);
    }

    @Test
    void tenantsShareNoNames() {
        shelf.put("x", matrix(1, 1));
        TensorSource.Key other = new TensorSource.Key("b", "x");
        assertThat(shelf.tensors.find(other)).isEmpty();
        StoreFixture.commit(
                shelf.storage,
                shelf.tensors.stagePut(other, Content.of(matrix(1, 2)), Retention.LASTING, Precondition.NONE));
        StoreFixture.delete(shelf.storage, other);
        shelf.storage.sweep();
        assertThat(shelf.read("x")).containsExactly(1);
    }

    @Test
    void damageIsNamedAndOnlyTheDamagedRowsAreWithheld() throws IOException {
        int[] values = IntStream.range(0, 100_000).toArray();
        shelf.put("weights", matrix(1, values));
        String path = shelf.files().getFirst();
        byte[] whole = shelf.place.content(path);

        byte[] flipped = whole.clone();
        flipped[whole.length - 1] ^= 1;
        shelf.place.tamper(path, flipped);
        assertRefused(Code.DATA_DAMAGED, "\"weights\" is damaged: its file " + path, () -> shelf.read("weights"));
        try (Snapshot snapshot = shelf.snapshot("weights")) {
            assertThat(StoreFixture.values(
                            snapshot.find("weights").orElseThrow().readRows(5, 7, StoreFixture.MEMORY)))
                    .containsExactly(5, 6);
        }
        shelf.place.tamper(path, Arrays.copyOf(whole, whole.length - 1));
        assertRefused(Code.DATA_DAMAGED, "is cut short", () -> shelf.read("weights"));
        shelf.place.tamper(path, null);
        assertRefused(Code.DATA_DAMAGED, "is missing", () -> shelf.read("weights"));

        shelf.place.tamper(path, whole);
        assertThat(shelf.read("weights")).isEqualTo(values);
    }

    @Test
    void aPieceThatTheRecordsLackIsDamageAndNotAHole() {
        shelf.put("x", matrix(1, 1));
        shelf.append("x", matrix(1, 2));
        shelf.append("x", matrix(1, 3));
        shelf.storage
                .database()
                .change(
                        Write.FREEING,
                        tx -> tx.sql("delete from pieces where start_row = 1").update());
        assertRefused(Code.DATA_DAMAGED, "the records lack", () -> shelf.read("x"));
    }

    @Test
    void anAnswerIsKeptForADay() {
        IdempotencyKeys keys = shelf.storage.keys();
        try (var claim = keys.claim("a", "k")) {
            assertRefused(Code.CONFLICT, "still being served", () -> keys.claim("a", "k"));
            assertThat(claim.firstAnswer("request", Map.of("x", matrix(1, 1)), Answer.class))
                    .isEmpty();
            shelf.storage.database().change(Write.ADDING, tx -> claim.record(tx, new Answer(7)));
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
            shelf.pass(Duration.ofHours(24));
            assertThat(claim.firstAnswer("another", Map.of(), Answer.class)).isEmpty();
        }
        shelf.storage.sweep();
        assertThat(shelf.count("idempotency_keys")).isZero();
    }

    @Test
    void theSchemaVersionIsThatOfTheLastMigration() {
        assertThat(shelf.count("flyway_schema_history where cast(version as integer) >= " + Schema.VERSION))
                .isEqualTo(1);
        assertThat(shelf.count("flyway_schema_history where cast(version as integer) = " + Schema.VERSION))
                .isEqualTo(1);
    }

    @Test
    void aNewerSchemaIsRefused() {
        shelf.storage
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
        assertThat(shelf.storage.database().blobOwners())
                .containsExactlyInAnyOrder(
                        new Column("pieces", "blob"),
                        new Column("jobs", "request_blob"),
                        new Column("jobs", "outputs_blob"));
        shelf.put("x", matrix(1, 7));
        String path = shelf.files().getFirst();
        shelf.storage.database().change(Write.FREEING, tx -> Blobs.release(tx, path));

        shelf.storage.sweep();

        assertThat(shelf.read("x")).containsExactly(7);
    }
}

package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.indices;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.StoreFixture;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.FileSystemUtils;

/** A crash, and a full disk, at each step of each kind of write. */
class WriteStepsTest {
    private static final List<String> WRITE_STEPS =
            List.of("intent recorded", "file created", "half written", "written", "synced");
    private static final int[] BEFORE = IntStream.range(0, 24).toArray();

    @TempDir
    Path folder;

    /** A tensor of 24 pieces, so that there is something to merge. */
    private StoreFixture open() {
        StoreFixture store = new StoreFixture(folder.resolve("data"));
        store.put("x", matrix(1, 0));
        IntStream.range(1, 24).forEach(value -> store.append("x", matrix(1, value)));
        return store;
    }

    private static Consumer<StoreFixture> write(String kind) {
        return switch (kind) {
            case "put" -> store -> store.put("x", matrix(1, 7, 8));
            case "append" -> store -> store.append("x", matrix(1, 24));
            case "update" -> store -> store.update("x", indices(0), matrix(1, 99));
            case "merge" -> store -> store.storage.merge();
            default -> store -> store.delete("x");
        };
    }

    private static int[] after(String kind) {
        return switch (kind) {
            case "put" -> new int[] {7, 8};
            case "append" -> IntStream.range(0, 25).toArray();
            case "update" ->
                IntStream.range(0, 24).map(row -> row == 0 ? 99 : row).toArray();
            case "merge" -> BEFORE;
            default -> null;
        };
    }

    /** The files as they are at a step are what {@code kill -9} would leave there. */
    @ParameterizedTest
    @ValueSource(strings = {"put", "append", "update", "merge", "delete"})
    void aCrashLeavesTheOldTensorOrTheNewAndNoStrayFile(String kind) throws IOException {
        Map<String, Path> crashes = new LinkedHashMap<>();
        try (StoreFixture store = open()) {
            store.observer = step -> {
                crashes.put(step, folder.resolve(step));
                FileSystemUtils.copyRecursively(folder.resolve("data"), folder.resolve(step));
            };
            write(kind).accept(store);
            store.observer.at("committed");
            store.storage.sweep();
        }

        List<String> expected = new ArrayList<>(kind.equals("delete") ? List.of() : WRITE_STEPS);
        expected.add("committed");
        if (List.of("put", "merge", "delete").contains(kind)) {
            expected.addAll(List.of("about to remove", "removed"));
        }
        assertThat(crashes.keySet()).containsExactlyElementsOf(expected);
        crashes.forEach((step, left) -> {
            try (StoreFixture restarted = new StoreFixture(left)) {
                restarted.storage.sweep();
                assertThat(restarted.read("x")).as(step).isEqualTo(WRITE_STEPS.contains(step) ? BEFORE : after(kind));
                assertNothingIsStray(restarted);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"put", "append", "update"})
    void aDiskThatFillsRefusesTheWriteAndKeepsTheTensor(String kind) {
        try (StoreFixture store = open()) {
            for (String full : WRITE_STEPS) {
                store.observer = step -> {
                    if (step.equals(full)) {
                        throw new IOException("No space left on device");
                    }
                };
                assertFull(() -> write(kind).accept(store));
                assertThat(store.files()).as(full).hasSize(24);
                assertThat(store.read("x")).isEqualTo(BEFORE);
            }
            store.observer = step -> {};
            write(kind).accept(store);
            store.storage.sweep();
            assertThat(store.read("x")).isEqualTo(after(kind));
            assertNothingIsStray(store);
        }
    }

    @Test
    void aMergeThatFindsNoRoomChangesNothing() {
        try (StoreFixture store = open()) {
            store.observer = step -> {
                if (step.equals("half written")) {
                    throw new IOException("No space left on device");
                }
            };
            store.storage.merge();
            store.storage.sweep();
            assertThat(store.read("x")).isEqualTo(BEFORE);
            assertThat(store.files()).hasSize(24);
        }
    }

    @Test
    void recordsThatCannotGrowRefuseTheCommitAndLaterTakeIt() {
        try (StoreFixture store = open()) {
            Database database = store.storage.database();
            TensorStore.Staged staged = store.tensors.stagePut(
                    StoreFixture.key("x"), Content.of(matrix(1, 7, 8)), Retention.LASTING, Precondition.NONE);
            limitPages(database, 1);
            assertFull(() -> database.change(Write.ADDING, tx -> {
                staged.commit(tx);
                tx.sql(
                                "insert into idempotency_keys (tenant, name, fingerprint, answer, expires_at) values ('a', 'k', '', hex(zeroblob(100000)), 0)")
                        .update();
            }));
            staged.close();
            store.storage.sweep();
            assertThat(store.read("x")).isEqualTo(BEFORE);
            assertThat(store.discarded).isEmpty();
            assertNothingIsStray(store);

            limitPages(database, 1 << 20);
            store.put("x", matrix(1, 7, 8));
            assertThat(store.read("x")).containsExactly(7, 8);
        }
    }

    @Test
    void aMergeThatIsOvertakenByAPutIsDropped() {
        try (StoreFixture store = open()) {
            store.observer = step -> {
                if (step.equals("synced")) {
                    store.observer = later -> {};
                    store.put("x", matrix(1, 7, 8));
                    store.storage.sweep();
                }
            };
            store.storage.merge();
            store.storage.sweep();
            assertThat(store.read("x")).containsExactly(7, 8);
            assertThat(store.files()).hasSize(1);
        }
    }

    @Test
    void writesThatComeDuringAMergeAreKept() {
        try (StoreFixture store = open()) {
            store.observer = step -> {
                if (step.equals("synced")) {
                    store.observer = later -> {};
                    store.update("x", indices(0), matrix(1, 99));
                }
            };
            store.storage.merge();
            store.storage.sweep();
            assertThat(store.read("x")).isEqualTo(after("update"));
            assertThat(store.files()).hasSize(6);
        }
    }

    private static void limitPages(Database database, int pages) {
        database.change(
                Write.BOOKKEEPING,
                tx -> tx.sql("pragma max_page_count = " + pages).query().singleValue());
    }

    private static void assertFull(Runnable write) {
        assertThatThrownBy(write::run)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(Code.STORAGE_FULL));
    }

    private static void assertNothingIsStray(StoreFixture store) {
        assertThat(store.count("blobs")).isEqualTo(store.count("pieces where retired is null"));
        assertThat(store.files()).hasSize((int) store.count("blobs"));
    }
}

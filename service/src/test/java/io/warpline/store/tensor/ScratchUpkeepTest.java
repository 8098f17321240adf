package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.TENANT;
import static io.warpline.store.StoreFixture.indices;
import static io.warpline.store.StoreFixture.matrix;
import static io.warpline.store.tensor.ScratchStoreTest.MIB;
import static io.warpline.store.tensor.ScratchStoreTest.SCRATCH;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.StoreFixture;
import io.warpline.store.db.Database.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is freed of scratch tensors in the background, and at a start. */
class ScratchUpkeepTest {
    @TempDir
    Path folder;

    /** The indices of narrow rows outweigh their values, and a full heap share would refuse every later write. */
    @Test
    void theIndicesOfUpdatesDoNotPileUpOnTheHeap() {
        int updatedRows = 1 << 14;
        long[] rows = LongStream.range(0, updatedRows).toArray();
        try (StoreFixture store = new StoreFixture(folder)) {
            store.put("x", matrix(1, new int[MIB]), SCRATCH, Precondition.NONE);
            for (int update = 0; update < 16; update++) {
                store.update("x", indices(rows), matrix(1, new int[updatedRows]));
                store.storage.merge();
            }
            assertThat(store.storage.scratch().table(TENANT).heapBytes()).isLessThan(5L * Long.BYTES * updatedRows);
        }
    }

    @Test
    void anUpdateOfVeryManyRowsIsMergedAtOnce() {
        int[] values = ScratchStoreTest.noise(1, 4 * MIB);
        try (StoreFixture store = new StoreFixture(folder)) {
            store.put("x", matrix(1, new int[values.length]), SCRATCH, Precondition.NONE);
            store.update("x", indices(LongStream.range(0, values.length).toArray()), matrix(1, values));
            store.storage.merge();
            assertThat(store.storage.scratch().table(TENANT).heapBytes()).isLessThan(MIB);
            assertThat(Arrays.equals(store.read("x"), values)).isTrue();
        }
    }

    /** Version 0.1.0 kept a scratch tensor as it did a durable one, but with its files in the scratch folder. */
    @Test
    void theRecordsAndFilesOfTheFirstReleasesScratchTensorsGoAtTheStart() throws IOException {
        try (StoreFixture store = new StoreFixture(folder)) {
            store.put("old", matrix(1, 1));
            store.append("old", matrix(1, 2));
            for (String path : store.files()) {
                Path moved = Path.of("scratch").resolve(Path.of(path).getFileName());
                Files.createDirectories(folder.resolve("scratch"));
                Files.move(folder.resolve(path), folder.resolve(moved));
                store.storage.database().change(Write.ADDING, tx -> {
                    tx.sql("pragma defer_foreign_keys = on").update();
                    tx.sql("update blobs set path = ? where path = ?")
                            .params(moved.toString(), path)
                            .update();
                    tx.sql("update pieces set blob = ? where blob = ?")
                            .params(moved.toString(), path)
                            .update();
                    tx.sql("update tensors set durable = false").update();
                });
            }
            store.put("kept", matrix(1, 3));
        }
        try (StoreFixture store = new StoreFixture(folder)) {
            store.storage.sweep();
            assertThat(store.read("old")).isNull();
            assertThat(store.read("kept")).containsExactly(3);
            assertThat(List.of("tensors", "pieces", "blobs")).allMatch(table -> store.count(table) == 1);
            assertThat(folder.resolve("scratch")).doesNotExist();
        }
    }
}

package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.indices;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.StoreFixture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Appends, updates, merges and sweeps in any order, against an array. */
class RowsModelIT {
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Held(Snapshot snapshot, int[] values) {}

    @TempDir
    Path folder;

    /** The widths put rows within a block, across blocks, and across the writer's buffer. */
    @ParameterizedTest
    @CsvSource({"1, 1, 600", "2, 3, 600", "3, 5003, 300", "4, 100003, 60"})
    void everyVersionReadsAsItsArray(long seed, int columns, int writes) {
        Random random = new Random(seed);
        try (StoreFixture store = new StoreFixture(folder)) {
            int[] model = random.ints(9L * columns).toArray();
            long copied = store.put("x", matrix(columns, model)).version();
            int[] copy = model.clone();
            List<Held> held = new ArrayList<>();
            for (int write = 0; write < writes; write++) {
                model = random.nextInt(3) == 0
                        ? append(store, model, columns, random)
                        : update(store, model, columns, random);
                if (random.nextInt(8) == 0) {
                    held.add(new Held(store.snapshot("x"), model));
                }
                if (random.nextInt(4) == 0) {
                    store.storage.merge();
                    store.storage.sweep();
                }
                if (random.nextInt(6) == 0) {
                    try (Snapshot snapshot = store.snapshot("x")) {
                        StoredTensor tensor = snapshot.find("x").orElseThrow();
                        assertThat(tensor.hasChangesSince(copied)).isTrue();
                        copy = Arrays.copyOf(copy, model.length);
                        tensor.readChangesSince(copied, StoreFixture.into(copy));
                        copied = tensor.version();
                        assertThat(copy).isEqualTo(model);
                        checkSomeRows(tensor, model, columns, random);
                    }
                }
                if (held.size() > 3) {
                    check(held.remove(random.nextInt(held.size())));
                }
            }
            store.delete("x");
            store.storage.sweep();
            held.forEach(RowsModelIT::check);
            store.storage.sweep();
            assertThat(store.files()).isEmpty();
        }
    }

    private static int[] append(StoreFixture store, int[] model, int columns, Random random) {
        int[] rows = random.ints((long) random.nextInt(3) * columns).toArray();
        assertThat(store.append("x", matrix(columns, rows)).start()).isEqualTo(model.length / columns);
        return IntStream.concat(Arrays.stream(model), Arrays.stream(rows)).toArray();
    }

    private static int[] update(StoreFixture store, int[] model, int columns, Random random) {
        int count = model.length / columns;
        long[] rows = random.longs(random.nextInt(6), -count, count).toArray();
        int[] values = random.ints((long) rows.length * columns).toArray();
        store.update("x", indices(rows), matrix(columns, values));
        int[] updated = model.clone();
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(values, i * columns, updated, Math.floorMod(rows[i], count) * columns, columns);
        }
        return updated;
    }

    private static void checkSomeRows(StoredTensor tensor, int[] model, int columns, Random random) {
        int stop = random.nextInt(model.length / columns + 1);
        int start = random.nextInt(stop + 1);
        assertThat(StoreFixture.values(tensor.readRows(start, stop, StoreFixture.MEMORY)))
                .isEqualTo(Arrays.copyOfRange(model, start * columns, stop * columns));
    }

    private static void check(Held held) {
        try (Snapshot snapshot = held.snapshot()) {
            assertThat(StoreFixture.values(snapshot.find("x").orElseThrow())).isEqualTo(held.values());
        }
    }

    @Test
    void thousandsOfWritesLeaveFewPiecesAndRewriteLittle() {
        long[] created = {0};
        try (StoreFixture store = new StoreFixture(folder)) {
            store.observer = step -> created[0] += step.equals("intent recorded") ? 1 : 0;
            store.put("x", matrix(1, new int[1 << 20]));
            String base = store.files().getFirst();
            long version = 0;
            for (int write = 0; write < 3_000; write += 2) {
                store.append("x", matrix(1, write));
                version = store.update("x", indices(write), matrix(1, write))
                        .info()
                        .version();
                if (write % 100 == 0) {
                    store.storage.merge();
                    store.storage.sweep();
                }
            }
            store.append("x", matrix(1, -1));
            store.storage.merge();
            store.storage.sweep();

            assertThat(store.files()).hasSizeLessThan(32).contains(base);
            assertThat(created[0]).isLessThan(3_060);
            try (Snapshot snapshot = store.snapshot("x")) {
                long[] sent = {0};
                snapshot.find("x").orElseThrow().readChangesSince(version, (at, bytes) -> sent[0] += bytes.byteSize());
                assertThat(sent[0]).isEqualTo(Integer.BYTES);
            }
            int[] values = store.read("x");
            assertThat(values)
                    .hasSize((1 << 20) + 1501)
                    .startsWith(0, 0, 2, 0, 4)
                    .endsWith(2996, 2998, -1);
        }
    }

    @Test
    void readersSeeWholeVersionsWhileOthersWriteMergeAndSweep() {
        try (StoreFixture store = new StoreFixture(folder)) {
            store.put("x", matrix(1, 0));
            AtomicBoolean writing = new AtomicBoolean(true);
            List<CompletableFuture<Void>> others = List.of(
                    repeat(writing, store.storage::merge),
                    repeat(writing, store.storage::sweep),
                    repeat(writing, () -> {
                        int[] values = store.read("x");
                        assertThat(values)
                                .isEqualTo(IntStream.range(values[0], values[0] + values.length)
                                        .toArray());
                    }));
            try {
                for (int value = 1; value < 600; value++) {
                    if (value % 50 == 0) {
                        store.put("x", matrix(1, value));
                    } else {
                        store.append("x", matrix(1, value));
                    }
                }
            } finally {
                writing.set(false);
            }
            others.forEach(CompletableFuture::join);
        }
    }

    private static CompletableFuture<Void> repeat(AtomicBoolean going, Runnable work) {
        return CompletableFuture.runAsync(
                () -> {
                    while (going.get()) {
                        work.run();
                    }
                },
                task -> Thread.ofPlatform().start(task));
    }
}

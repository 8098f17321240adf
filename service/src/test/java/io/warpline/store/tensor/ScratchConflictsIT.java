package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.TENANT;
import static io.warpline.store.StoreFixture.key;
import static io.warpline.store.StoreFixture.matrix;
import static io.warpline.store.tensor.ScratchStoreTest.SCRATCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.ClusterLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database.Write;
import io.warpline.store.tensor.TensorStore.Staged;
import io.warpline.tensor.TensorSource;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A cluster's scratch and durable tensors under one name. */
class ScratchConflictsIT {
    private final ClusterLocation place = new ClusterLocation();
    private final StoreFixture store = new StoreFixture(place);

    @AfterEach
    void close() {
        store.close();
    }

    private TensorInfo putScratch(int... values) {
        return store.put("x", matrix(1, values), SCRATCH, Precondition.NONE);
    }

    private TensorInfo putElsewhere(int... values) {
        try (StoreFixture other = new StoreFixture(place)) {
            return other.put("x", matrix(1, values));
        }
    }

    private static void assertRefused(Code code, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code));
    }

    @Test
    void aScratchPutSeesADurableOneThatCommittedAfterItsTransactionBegan() {
        Precondition ifFree = new Precondition(null, "*");
        try (Staged write = store.tensors.stagePut(key("x"), Content.of(matrix(1, 2)), SCRATCH, ifFree)) {
            assertRefused(
                    Code.PRECONDITION_FAILED,
                    () -> store.storage.database().write(write.kind(), tx -> {
                        CompletableFuture.runAsync(() -> store.put("x", matrix(1, 1), Retention.LASTING, ifFree))
                                .join();
                        return write.commit(tx);
                    }));
        }
        assertThat(store.read("x")).containsExactly(1);
    }

    @Test
    void aConditionOnAScratchTensorDoesNotReplaceTheDurableOneThatItHides() {
        Precondition unchanged = new Precondition(Long.toString(putScratch(1).version()), null);
        putElsewhere(2);
        assertRefused(Code.CONFLICT, () -> store.put("x", matrix(1, 3), SCRATCH, unchanged));
        assertRefused(Code.CONFLICT, () -> store.put("x", matrix(1, 3), Retention.LASTING, unchanged));
        store.delete("x");
        assertThat(store.read("x")).containsExactly(2);
    }

    /** A background job that pinned the durable tensor may run here, and leave its copy on a device. */
    @Test
    void aCopyOfAHiddenDurableTensorIsNotPatchedIntoTheScratchOne() {
        long first = putScratch(1).version();
        long hidden = putElsewhere(7).version();
        store.append("x", matrix(1, 2));
        try (Snapshot snapshot = store.snapshot("x")) {
            TensorSource tensor = snapshot.source("x").orElseThrow();
            int[] copy = {7, 0};
            tensor.readChangesSince(hidden, StoreFixture.into(copy));
            assertThat(copy).containsExactly(1, 2);
            assertThat(tensor.hasChangesSince(hidden)).isFalse();
            assertThat(tensor.hasChangesSince(first)).isTrue();
        }
    }

    @Test
    void aCommitWhoseReplyIsLostLeavesNoScratchTensorOverTheDurableOne() {
        putScratch(1);
        try (Staged write =
                store.tensors.stagePut(key("x"), Content.of(matrix(1, 2)), Retention.LASTING, Precondition.NONE)) {
            assertRefused(
                    Code.STORAGE_UNAVAILABLE,
                    () -> store.storage.database().change(Write.ADDING, tx -> {
                        write.commit(tx);
                        // The server commits, and the connection has gone when the store's own commit is sent.
                        int backend = tx.sql("select pg_backend_pid()")
                                .query(Integer.class)
                                .single();
                        tx.sql("commit").update();
                        place.sql()
                                .sql("select pg_terminate_backend(?, 10000)")
                                .param(backend)
                                .query()
                                .singleRow();
                    }));
        }
        assertThat(store.read("x")).containsExactly(2);
        assertThat(store.storage.scratch().heldBy(TENANT)).isZero();
    }
}

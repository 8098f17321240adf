package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.TENANT;
import static io.warpline.store.StoreFixture.key;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.StoreFixture;
import io.warpline.store.blob.Content;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TensorInfoCacheTest {
    private static final Set<String> X = Set.of("x");

    private StoreFixture store;
    private TensorInfoCache cache;

    @BeforeEach
    void open(@TempDir Path folder) {
        store = new StoreFixture(folder);
        cache = new TensorInfoCache(store.storage.database());
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void anAnswerIsKeptUntilTheNextWrite() {
        store.put("x", matrix(1, 1));
        assertThat(cache.find(TENANT, X)).isSameAs(cache.find(TENANT, X));
        TensorInfo longer = store.append("x", matrix(1, 2)).info();
        assertThat(cache.find(TENANT, X).infos()).containsExactly(longer);
        store.delete("x");
        assertThat(cache.find(TENANT, X).infos()).isEmpty();
    }

    @Test
    void whatIsReadDuringAWriteDoesNotOutliveIt() {
        store.put("x", matrix(1, 1));
        try (var put =
                store.tensors.stagePut(key("x"), Content.of(matrix(1, 2)), Retention.LASTING, Precondition.NONE)) {
            store.storage.database().change(put.kind(), tx -> {
                put.commit(tx);
                assertThat(store.read("x")).containsExactly(1);
                tx.afterCommit(() -> assertThat(store.read("x")).containsExactly(2));
            });
        }
        assertThat(store.read("x")).containsExactly(2);
    }

    @Test
    void anAnswerIsNotGivenToAnotherTenant() {
        store.put("x", matrix(1, 1));
        assertThat(cache.find(TENANT, X).infos()).hasSize(1);
        assertThat(cache.find("b", X).infos()).isEmpty();
    }

    @Test
    void aTensorThatIsRememberedStillExpires() {
        store.put("x", matrix(1, 1), new Retention(true, Duration.ofHours(1)), Precondition.NONE);
        assertThat(store.read("x")).containsExactly(1);
        store.pass(Duration.ofHours(1));
        assertThat(store.read("x")).isNull();
    }
}

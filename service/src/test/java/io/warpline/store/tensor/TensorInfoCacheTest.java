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

    private StoreFixture shelf;
    private TensorInfoCache lookups;

    @BeforeEach
    void open(@TempDir Path folder) {
        shelf = new StoreFixture(folder);
        lookups = new TensorInfoCache(shelf.storage.database());
    }

    @AfterEach
    void close() {
        shelf.close();
    }

    @Test
    void anAnswerIsKeptUntilTheNextWrite() {
        shelf.put("x", matrix(1, 1));
        assertThat(lookups.find(TENANT, X)).isSameAs(lookups.find(TENANT, X));
        TensorInfo longer = shelf.append("x", matrix(1, 2)).info();
        assertThat(lookups.find(TENANT, X).infos()).containsExactly(longer);
        shelf.delete("x");
        assertThat(lookups.find(TENANT, X).infos()).isEmpty();
    }

    @Test
    void whatIsReadDuringAWriteDoesNotOutliveIt() {
        shelf.put("x", matrix(1, 1));
        try (var put =
                shelf.tensors.stagePut(key("x"), Content.of(matrix(1, 2)), Retention.LASTING, Precondition.NONE)) {
            shelf.storage.database().change(put.kind(), tx -> {
                put.commit(tx);
                assertThat(shelf.read("x")).containsExactly(1);
                tx.afterCommit(() -> assertThat(shelf.read("x")).containsExactly(2));
            });
        }
        assertThat(shelf.read("x")).containsExactly(2);
    }

    @Test
    void anAnswerIsNotGivenToAnotherTenant() {
        shelf.put("x", matrix(1, 1));
        assertThat(lookups.find(TENANT, X).infos()).hasSize(1);
        assertThat(lookups.find("b", X).infos()).isEmpty();
    }

    @Test
    void aTensorThatIsRememberedStillExpires() {
        shelf.put("x", matrix(1, 1), new Retention(true, Duration.ofHours(1)), Precondition.NONE);
        assertThat(shelf.read("x")).containsExactly(1);
        shelf.pass(Duration.ofHours(1));
        assertThat(shelf.read("x")).isNull();
    }
}

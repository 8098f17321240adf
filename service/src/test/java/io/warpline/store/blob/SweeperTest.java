package io.warpline.store.blob;

import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.StoreFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SweeperTest {
    @Test
    void aBlobThatCannotBeRemovedHoldsUpNoOther(@TempDir Path folder) throws IOException {
        try (StoreFixture store = new StoreFixture(folder)) {
            store.put("x", matrix(1, 0));
            Path stuck = folder.resolve(store.files().getFirst());
            Files.delete(stuck);
            Files.createDirectories(stuck.resolve("not empty"));

            for (int round = 1; round <= 2; round++) {
                store.put("x", matrix(1, round));
                store.put("x", matrix(1, round));
                store.storage.sweep();

                assertThat(store.count("blobs where state = 'dead'")).isOne();
                assertThat(store.count("blobs")).isEqualTo(2);
            }
        }
    }
}

package io.warpline.store.tensor;

import static io.warpline.store.StoreFixture.TENANT;
import static io.warpline.store.StoreFixture.matrix;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.memory.HostMemory;
import io.warpline.store.ClusterLocation;
import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import org.junit.jupiter.api.Test;

/** Scratch tensors in a cluster, where each instance has its own. */
class ClusterScratchIT extends ScratchStoreTest {
    @Override
    StorageLocation newPlace() {
        return new ClusterLocation();
    }

    @Test
    void instancesThatShareADataFolderKeepTheirOwnOutOfTheBucket() {
        put("x", noise(1, 5 * MIB));
        try (StoreFixture other = new StoreFixture(place)) {
            other.storage.withMemory(new HostMemory(MIB), folder);
            assertThat(other.read("x")).isNull();
            other.put("x", matrix(1, noise(2, MIB)), SCRATCH, Precondition.NONE);
            assertThat(spilled()).hasSize(2);
            assertThat(other.read("x")).isEqualTo(noise(2, MIB));
        }
        assertThat(store.read("x")).isEqualTo(noise(1, 5 * MIB));
        assertThat(store.files()).isEmpty();
    }

    @Test
    void oneHidesADurableTensorThatAnotherInstancePutsUnderItsName() {
        put("x", 1);
        try (StoreFixture other = new StoreFixture(place)) {
            other.put("x", matrix(1, 2));
        }
        assertThat(store.read("x")).containsExactly(1);
        assertThat(store.storage.scratch().dropAll(TENANT, "")).isOne();
        assertThat(store.read("x")).containsExactly(2);
    }
}

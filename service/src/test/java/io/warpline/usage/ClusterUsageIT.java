package io.warpline.usage;

import io.warpline.store.ClusterLocation;
import io.warpline.store.StorageLocation;

class ClusterUsageIT extends UsageLedgerTest {
    @Override
    StorageLocation newPlace() {
        return new ClusterLocation();
    }
}

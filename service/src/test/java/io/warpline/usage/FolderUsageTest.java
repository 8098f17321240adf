package io.warpline.usage;

import io.warpline.store.StorageLocation;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class FolderUsageTest extends UsageLedgerTest {
    @TempDir
    Path folder;

    @Override
    StorageLocation newPlace() {
        return new StorageLocation.Folder(folder.resolve("data"));
    }
}

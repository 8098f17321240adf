package io.warpline.job;

import io.warpline.store.StorageLocation;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class FolderJobOptionsTest extends JobOptionsTest {
    @TempDir
    Path folder;

    @Override
    StorageLocation newPlace() {
        return new StorageLocation.Folder(folder.resolve("data"));
    }
}

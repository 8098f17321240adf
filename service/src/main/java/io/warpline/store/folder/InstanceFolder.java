package io.warpline.store.folder;

import io.warpline.store.blob.Blob;
import io.warpline.store.db.UnusableStorageException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** A folder for the scratch files of one instance of a cluster. It is locked, since instances may share a data folder. */
public record InstanceFolder(BlobFolder files, FileChannel lock) implements Closeable {
    /** Takes the first numbered folder that no process holds, and removes the files that its last holder left. */
    public static InstanceFolder claim(Path dataDir) throws IOException {
        for (int number = 0; ; number++) {
            DataFolder folder = new DataFolder(dataDir.resolve("instances").resolve(Integer.toString(number)));
            FileChannel lock;
            try {
                lock = folder.lock();
            } catch (UnusableStorageException taken) {
                continue;
            }
            try {
                FileSystemUtils.deleteRecursively(folder.root().resolve(Blob.SCRATCH_FOLDER));
                return new InstanceFolder(new BlobFolder(folder), lock);
            } catch (IOException failure) {
                lock.close();
                throw failure;
            }
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}

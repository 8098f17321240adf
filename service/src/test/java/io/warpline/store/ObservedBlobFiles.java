package io.warpline.store;

import io.warpline.store.blob.BlobFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Calls a test before and after each file operation, so that it can inject a failure or inspect the disk there. */
public final class ObservedBlobFiles implements BlobFiles {
    public interface Observer {
        void at(String step) throws IOException;
    }

    private final BlobFiles files;
    private final Observer observer;

    ObservedBlobFiles(BlobFiles files, Observer observer) {
        this.files = files;
        this.observer = observer;
    }

    @Override
    public Output create(String path, long size) throws IOException {
        observer.at("intent recorded");
        Output output = files.create(path, size);
        return new Output() {
            @Override
            public void write(ByteBuffer bytes) throws IOException {
                observer.at("file created");
                int end = bytes.limit();
                output.write(bytes.limit(end / 2));
                observer.at("half written");
                output.write(bytes.limit(end));
            }

            @Override
            public void sync() throws IOException {
                observer.at("written");
                output.sync();
                observer.at("synced");
            }

            @Override
            public void close() throws IOException {
                output.close();
            }
        };
    }

    @Override
    public Input open(String path) throws IOException {
        return files.open(path);
    }

    @Override
    public void remove(List<String> paths) throws IOException {
        observer.at("about to remove");
        files.remove(paths);
        observer.at("removed");
    }

    @Override
    public long bufferBytesFor(long blobBytes) {
        return files.bufferBytesFor(blobBytes);
    }

    @Override
    public long freeBytes() {
        return files.freeBytes();
    }

    @Override
    public boolean isDiskFull(IOException failure) {
        return files.isDiskFull(failure);
    }

    @Override
    public void close() {
        files.close();
    }
}

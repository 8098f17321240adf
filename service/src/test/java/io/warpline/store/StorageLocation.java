package io.warpline.store;

import io.warpline.tensor.TensorSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Where a test keeps its tensors and jobs. */
public interface StorageLocation {
    Storage open(InstantSource clock, Consumer<TensorSource.Key> onDiscard, ObservedBlobFiles.Observer observer);

    /** The paths of the blobs that are there. */
    List<String> files();

    /** Replaces a blob's bytes behind Warpline's back, or with null removes it. */
    void tamper(String path, byte[] content) throws IOException;

    byte[] content(String path) throws IOException;

    record Folder(Path root) implements StorageLocation {
        @Override
        public Storage open(
                InstantSource clock, Consumer<TensorSource.Key> onDiscard, ObservedBlobFiles.Observer observer) {
            return Storage.open(root, clock, onDiscard, files -> new ObservedBlobFiles(files, observer));
        }

        @Override
        public List<String> files() {
            try (Stream<Path> all = Files.walk(root)) {
                return all.map(path -> root.relativize(path).toString())
                        .filter(path -> path.endsWith(".safetensors"))
                        .toList();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }

        @Override
        public void tamper(String path, byte[] content) throws IOException {
            if (content == null) {
                Files.delete(root.resolve(path));
            } else {
                Files.write(root.resolve(path), content);
            }
        }

        @Override
        public byte[] content(String path) throws IOException {
            return Files.readAllBytes(root.resolve(path));
        }
    }
}

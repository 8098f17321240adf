package io.warpline.store.blob;

import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A tensor to be written. Its bytes are asked for once, in order, so they need never all be in memory.
 *
 * @param columnNames those of the table that it came as. They go into the records, and not into its blob
 */
public record Content(TensorType type, Bytes bytes, List<String> columnNames) {
    @FunctionalInterface
    public interface Bytes {
        /** Fills {@code into} with the dense bytes from {@code offset} on. */
        void fill(long offset, MemorySegment into);
    }

    public Content(TensorType type, Bytes bytes) {
        this(type, bytes, List.of());
    }

    public Content withColumnNames(List<String> names) {
        return new Content(type, bytes, names);
    }

    public static Content of(HostTensor tensor) {
        return new Content(
                tensor.type(), (offset, into) -> MemorySegment.copy(tensor.data(), offset, into, 0, into.byteSize()));
    }
}

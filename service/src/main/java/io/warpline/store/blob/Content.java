package io.warpline.store.blob;

import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tensor to be written. Its bytes are asked for once, in order, so they need never all be in memory.
 *
 * @param columnNames those of the table that it came as. They go into the records, and not into its blob
 * @param onDevice where the bytes come from, if they are a result that a scratch tensor can leave on its device
 */
public record Content(
        TensorType type,
        Bytes bytes,
        List<String> columnNames,
        @Nullable DeviceTensor onDevice) {
    @FunctionalInterface
    public interface Bytes {
        /** Fills {@code into} with the dense bytes from {@code offset} on. */
        void fill(long offset, MemorySegment into);
    }

    public Content(TensorType type, Bytes bytes) {
        this(type, bytes, List.of(), null);
    }

    public Content withColumnNames(List<String> names) {
        return new Content(type, bytes, names, onDevice);
    }

    public static Content of(DeviceTensor result) {
        return new Content(result.type(), result::read, List.of(), result);
    }

    public static Content of(HostTensor tensor) {
        return new Content(
                tensor.type(), (offset, into) -> MemorySegment.copy(tensor.data(), offset, into, 0, into.byteSize()));
    }
}

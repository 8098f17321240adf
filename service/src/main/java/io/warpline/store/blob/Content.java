package io.warpline.store.blob;

import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;

/** A tensor to be written. Its bytes are asked for once, in order, so they need never all be in memory. */
public record Content(TensorType type, Bytes bytes) {
    @FunctionalInterface
    public interface Bytes {
        /** Fills {@code into} with the dense bytes from {@code offset} on. */
        void fill(long offset, MemorySegment into);
    }

    public static Content of(HostTensor tensor) {
        return new Content(
                tensor.type(), (offset, into) -> MemorySegment.copy(tensor.data(), offset, into, 0, into.byteSize()));
    }
}

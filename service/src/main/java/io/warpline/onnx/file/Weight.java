package io.warpline.onnx.file;

import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A tensor that is written in a model.
 *
 * @param id no other of the model's weights has it
 * @param data its dense elements
 * @param values the same in memory, if it has no more than {@link #SMALL} elements
 */
public record Weight(
        String id, TensorType type, Bytes data, @Nullable HostTensor values) {
    /** The most elements of a tensor that may be a shape, a list of axes or the like. */
    public static final int SMALL = 64;

    /** A tensor that the garbage collector frees. */
    public static HostTensor onHeap(TensorType type) {
        long[] words = new long[Math.toIntExact(Math.ceilDiv(type.bytes(), Long.BYTES))];
        return new HostTensor(type, MemorySegment.ofArray(words).asSlice(0, type.bytes()));
    }

    /** Its elements, which are read from the file unless they are in memory. */
    public HostTensor load() {
        if (values != null) {
            return values;
        }
        HostTensor tensor = onHeap(type);
        data.copyTo(0, tensor.data());
        return tensor;
    }
}

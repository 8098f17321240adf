package io.warpline.tensor;

import java.lang.foreign.MemorySegment;

/** A tensor in host memory: dense, in C order. It does not own {@code data}; its {@link HostAllocator} does. */
public record HostTensor(TensorType type, MemorySegment data) implements Operand {
    public HostTensor {
        if (data.byteSize() != type.bytes()) {
            throw new IllegalArgumentException(type + " does not take " + data.byteSize() + " bytes");
        }
    }

    public static HostTensor allocate(TensorType type, HostAllocator allocator) {
        return new HostTensor(type, allocator.allocate(type.bytes()));
    }

    /** Bytes, such as a text's, as a vector of uint8. */
    public static HostTensor ofBytes(MemorySegment bytes) {
        return new HostTensor(new TensorType(DType.UINT8, Shape.of(bytes.byteSize())), bytes);
    }

    public DType dtype() {
        return type.dtype();
    }

    public Shape shape() {
        return type.shape();
    }

    /** The same memory as a vector of real numbers, in which a complex element takes two places. */
    public HostTensor flatParts() {
        DType part = dtype().partType();
        return new HostTensor(new TensorType(part, Shape.of(data.byteSize() / part.bytes())), data);
    }

    /** The element of a real tensor at a flat index. */
    public Scalar get(long index) {
        return new Scalar(dtype(), dtype().load(data, index));
    }
}

package io.warpline.primitive;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;

/** A strided tensor in a buffer. Several views may share one buffer. */
public record View(Buffer buffer, DType dtype, Layout layout) {
    /** A tensor that fills a buffer of its own. */
    public static View dense(int bufferId, TensorType type) {
        return new View(new Buffer(bufferId, type.bytes()), type.dtype(), Layout.dense(type.shape()));
    }

    public Shape shape() {
        return layout.shape();
    }

    public TensorType type() {
        return new TensorType(dtype, shape());
    }

    /** Where the element at coordinate 0 lies in the buffer. */
    public long byteOffset() {
        return layout.offset() * dtype.bytes();
    }

    public View with(Layout other) {
        return new View(buffer, dtype, other);
    }
}

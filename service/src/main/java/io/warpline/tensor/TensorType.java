package io.warpline.tensor;

/** A tensor's element type and shape. */
public record TensorType(DType dtype, Shape shape) {
    public long bytes() {
        return shape.size() * dtype.bytes();
    }

    @Override
    public String toString() {
        return dtype + " " + shape;
    }
}

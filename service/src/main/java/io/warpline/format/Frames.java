package io.warpline.format;

import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.io.IOException;

/** A body that opens with a JSON document. The caller reads from it which tensors follow, and takes them in turn. */
public final class Frames {
    private final Value document;
    private final Input rest;
    private final Budget budget;

    Frames(Value document, Input rest, Budget budget) {
        this.document = document;
        this.rest = rest;
        this.budget = budget;
    }

    public Value document() {
        return document;
    }

    /** The type of a tensor whose shape the document lists. */
    public TensorType type(DType dtype, Value shape) {
        return new TensorType(dtype, TypedJson.shape(shape.items(), budget.limits()));
    }

    /** A tensor whose elements the document lists, flat or nested. */
    public Value listed(TensorType type, Value data, boolean nullIsNaN) {
        return TypedJson.fromData(type.dtype(), type.shape(), TypedJson.elements(data, nullIsNaN), budget);
    }

    /** The next tensor after the document: little-endian, in C order. */
    public HostTensor next(TensorType type) throws IOException {
        rest.expect(type.bytes(), type.toString(), budget);
        return rest.tensor(type, budget);
    }

    public void requireEnd() throws IOException {
        rest.requireEnd("the JSON and its tensors");
    }
}

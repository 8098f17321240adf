package io.warpline.format;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.value.JsonTensorReader;
import io.warpline.format.value.Value;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.io.IOException;

/**
 * A body of a JSON document followed by raw tensors, as in the Open Inference Protocol's binary extension. The caller
 * learns from the document which tensors follow, and reads them in turn.
 */
public final class FramedBody {
    private final Value document;
    private final BinaryInput rest;
    private final BodyBudget budget;

    FramedBody(Value document, BinaryInput rest, BodyBudget budget) {
        this.document = document;
        this.rest = rest;
        this.budget = budget;
    }

    public Value document() {
        return document;
    }

    /** The type of a tensor whose shape the document lists. */
    public TensorType type(DType dtype, Value shape) {
        return new TensorType(dtype, JsonTensorReader.shape(shape.items(), budget.limits()));
    }

    /** A tensor whose elements the document lists, flat or nested. */
    public Value listed(TensorType type, Value data, boolean nullIsNaN) {
        return JsonTensorReader.fromData(
                type.dtype(), type.shape(), JsonTensorReader.elements(data, nullIsNaN), budget);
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

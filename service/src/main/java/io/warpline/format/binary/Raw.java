package io.warpline.format.binary;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Limits;
import io.warpline.format.value.TensorValue;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The raw format: elements alone, little-endian and in C order, with their dtype and shape in two headers. */
public final class Raw {
    public static final String DTYPE_HEADER = "Warpline-Dtype";
    public static final String SHAPE_HEADER = "Warpline-Shape";

    private Raw() {}

    /** The value of {@link #SHAPE_HEADER}, which is empty for a scalar. */
    public static String shapeHeader(Shape shape) {
        return Arrays.stream(shape.toArray()).mapToObj(Long::toString).collect(Collectors.joining(","));
    }

    public static Value read(BinaryInput in, @Nullable String dtype, @Nullable String shape, BodyBudget budget)
            throws IOException {
        if (dtype == null || shape == null) {
            throw new Problem(
                    Code.MALFORMED_PARAMETER,
                    "raw data needs both %s and %s; add %s. A scalar's shape is empty, or []."
                            .formatted(DTYPE_HEADER, SHAPE_HEADER, dtype == null ? DTYPE_HEADER : SHAPE_HEADER));
        }
        String extents = shape.startsWith("[") && shape.endsWith("]") ? shape.substring(1, shape.length() - 1) : shape;
        TensorType type = new TensorType(DType.named(dtype), shape(extents, budget.limits(), Code.MALFORMED_PARAMETER));
        in.expect(type.bytes(), type.toString(), budget);
        String what = "the " + type.bytes() + " bytes of " + type;
        if (in.canStream(type)) {
            return new TensorStream(type, in, budget, what);
        }
        HostTensor tensor = in.tensor(type, budget);
        in.requireEnd(what);
        return new TensorValue(tensor);
    }

    /** Reads extents with commas between them, and perhaps one after. */
    static Shape shape(String text, Limits limits, Code malformed) {
        String[] items = text.isBlank() ? new String[0] : text.strip().split(",", 0);
        limits.requireRank(items.length);
        try {
            return Shape.of(Arrays.stream(items)
                    .map(String::strip)
                    .mapToLong(Long::parseLong)
                    .toArray());
        } catch (NumberFormatException e) {
            throw new Problem(
                    malformed,
                    "the shape %s can't be read; give 64-bit whole numbers with commas between them, such as 2,3."
                            .formatted(Problem.quote(text)));
        }
    }
}

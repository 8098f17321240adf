package io.warpline.format.value;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Operand;
import java.util.Arrays;

/** An array of a dtype that the service lacks. It is refused only when used, so the rest of its archive is usable. */
public record UnsupportedArray(String type) implements Value {
    @Override
    public String description() {
        return "an array of the unsupported type " + type;
    }

    @Override
    public Operand operand() {
        throw new Problem(
                Code.INVALID_DTYPE,
                "the array's type is %s, which is not supported; convert it to one of %s."
                        .formatted(type, Arrays.toString(DType.values())));
    }
}

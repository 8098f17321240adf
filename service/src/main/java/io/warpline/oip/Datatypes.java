package io.warpline.oip;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;

/** Converts between dtypes and the protocol's names for them, such as {@code FP32}. */
final class Datatypes {
    private static final List<DType> TYPES = DType.REAL;
    private static final List<String> NAMES =
            TYPES.stream().map(Datatypes::nameOf).toList();

    /** The datatype of texts. */
    static final String BYTES = "BYTES";

    private Datatypes() {}

    static String nameOf(DType dtype) {
        if (dtype.isComplex()) {
            throw new Problem(
                    Code.INVALID_DTYPE,
                    "the Open Inference Protocol has no datatype for %s; use /v1, or pass real and imag apart."
                            .formatted(dtype));
        }
        return dtype.name().replace("BFLOAT", "BF").replace("FLOAT", "FP");
    }

    static DType named(String name) {
        if (!NAMES.contains(name)) {
            throw new Problem(
                    Code.INVALID_DTYPE,
                    "the datatype %s is not supported; use one of %s."
                            .formatted(Problem.quote(name), String.join(", ", NAMES)));
        }
        return TYPES.get(NAMES.indexOf(name));
    }
}

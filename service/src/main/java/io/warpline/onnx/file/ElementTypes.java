package io.warpline.onnx.file;

import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** ONNX's numbers for the types of elements. */
public final class ElementTypes {
    /** In the order of their numbers. Those that tensors here can have are spelled as {@link DType} spells them. */
    private static final List<String> NAMES =
            List.of(("undefined float32 uint8 int8 uint16 int16 int32 int64 string bool"
                            + " float16 float64 uint32 uint64 complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2"
                            + " float8e5m2fnuz uint4 int4 float4e2m1 float8e8m0 uint2 int2 float6e2m3 float6e3m2")
                    .split(" "));

    private static final Map<String, DType> TYPES =
            DType.REAL.stream().collect(Collectors.toMap(DType::toString, type -> type));

    private ElementTypes() {}

    public static Optional<DType> find(long number) {
        return Optional.ofNullable(TYPES.get(name(number)));
    }

    public static String name(long number) {
        return number >= 0 && number < NAMES.size() ? NAMES.get((int) number) : "type " + number;
    }
}

package io.warpline.backend.cuda.compile;

import io.warpline.tensor.DType;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A variant's header that consists only of macros. A value is a number, a boolean, a name or a {@link DType}. */
public record Defines(Map<String, Object> values) implements VariantHeader {
    public static final Defines NONE = new Defines(Map.of());

    /** The name that common/types.cuh gives a type. */
    public static String typeName(DType type) {
        int bits = Byte.SIZE * type.bytes();
        return switch (type.kind()) {
            case BOOL -> "bool";
            case SIGNED -> "i" + bits;
            case UNSIGNED -> "u" + bits;
            case FLOAT -> type == DType.BFLOAT16 ? "bf16" : "f" + bits;
            case COMPLEX -> throw DType.unexpectedComplex();
        };
    }

    @Override
    public String text() {
        return print("#define %s %s\n", "");
    }

    @Override
    public String summary() {
        return print("%s=%s", " ");
    }

    private String print(String format, String separator) {
        return new TreeMap<>(values)
                .entrySet().stream()
                        .map(it -> format.formatted(
                                it.getKey(), it.getValue() instanceof DType type ? typeName(type) : it.getValue()))
                        .collect(Collectors.joining(separator));
    }
}

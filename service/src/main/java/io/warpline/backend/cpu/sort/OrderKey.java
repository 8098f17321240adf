package io.warpline.backend.cpu.sort;

import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;

/** Maps a value to an unsigned radix key of the same width, in the order of {@link io.warpline.primitive.Sort}. */
final class OrderKey {
    private final boolean isFloat;
    private final long sign;
    private final long all;
    private final long infinity;
    private final long flip;

    OrderKey(DType type, boolean descending) {
        isFloat = type.isFloat();
        sign = 1L << (Byte.SIZE * type.bytes() - 1);
        all = sign | (sign - 1);
        infinity = isFloat ? Floats.encode(type, Double.POSITIVE_INFINITY) : 0;
        flip = (descending ? all : 0)
                ^ switch (type.kind()) {
                    case SIGNED -> sign;
                    case BOOL, UNSIGNED, FLOAT -> 0;
                    case COMPLEX -> throw DType.unexpectedComplex();
                };
    }

    long of(long bits) {
        if (!isFloat) {
            return (bits & all) ^ flip;
        }
        long magnitude = bits & (sign - 1);
        long key = (bits & sign) == 0 ? sign + magnitude : sign - magnitude;
        return (magnitude > infinity ? all : key) ^ flip;
    }
}

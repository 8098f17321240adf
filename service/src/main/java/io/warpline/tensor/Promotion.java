package io.warpline.tensor;

import static io.warpline.tensor.DType.BOOL;
import static io.warpline.tensor.DType.FLOAT16;
import static io.warpline.tensor.DType.FLOAT32;
import static io.warpline.tensor.DType.FLOAT64;
import static io.warpline.tensor.DType.INT16;
import static io.warpline.tensor.DType.INT32;
import static io.warpline.tensor.DType.INT64;

import java.util.Comparator;
import java.util.List;

/** NumPy 2's rules for the type of a result, with bfloat16 standing beside float16. */
public final class Promotion {
    private Promotion() {}

    /** The common type; bool for none. Floats go first: float16 holds an int8 and a uint8, but not their int16. */
    public static DType of(List<DType> types) {
        return types.stream()
                .sorted(Comparator.comparing(type -> !type.isFloat()))
                .reduce(BOOL, Promotion::of);
    }

    public static DType of(DType a, DType b) {
        if (a == b || b == BOOL) {
            return a;
        }
        if (a == BOOL) {
            return b;
        }
        if (a.isFloat() && b.isFloat()) {
            return a.bytes() == b.bytes() ? FLOAT32 : wider(a, b);
        }
        if (a.isFloat() || b.isFloat()) {
            return a.isFloat() ? wider(a, floatThatHolds(b)) : wider(b, floatThatHolds(a));
        }
        if (a.isSignedInteger() == b.isSignedInteger()) {
            return wider(a, b);
        }
        return a.isSignedInteger() ? wider(signedThatHolds(b), a) : wider(signedThatHolds(a), b);
    }

    /** The type that functions such as {@code sqrt} give. */
    public static DType floatThatHolds(DType type) {
        if (type.isFloat()) {
            return type;
        }
        return switch (type.bytes()) {
            case 1 -> FLOAT16;
            case 2 -> FLOAT32;
            default -> FLOAT64;
        };
    }

    /** The type of a quotient or a mean. */
    public static DType fractional(DType type) {
        return type.isFloat() ? type : FLOAT64;
    }

    /** The type that values are added up in. */
    public static DType accumulator(DType type) {
        if (type.isFloat()) {
            return type.isHalf() ? FLOAT32 : type;
        }
        return type == BOOL || type.isSignedInteger() ? INT64 : DType.UINT64;
    }

    private static DType signedThatHolds(DType unsigned) {
        return switch (unsigned.bytes()) {
            case 1 -> INT16;
            case 2 -> INT32;
            case 4 -> INT64;
            default -> FLOAT64;
        };
    }

    /** The first, unless the second is wider. */
    private static DType wider(DType first, DType second) {
        return second.bytes() > first.bytes() ? second : first;
    }
}

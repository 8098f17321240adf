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
                .sorted(Comparator.comparing(type -> !type.isInexact()))
                .reduce(BOOL, Promotion::of);
    }

    public static DType of(DType a, DType b) {
        if (a.kind().compareTo(b.kind()) < 0) {
            return of(b, a);
        }
        if (a == b || b == BOOL) {
            return a;
        }
        // The kind of b is now that of a, or one that comes before it.
        return switch (a.kind()) {
            case COMPLEX -> complexThatHolds(of(a.partType(), b.partType()));
            case FLOAT -> b.isFloat() && a.bytes() == b.bytes() ? FLOAT32 : wider(a, floatThatHolds(b));
            case UNSIGNED -> b.isSignedInteger() ? wider(signedThatHolds(a), b) : wider(a, b);
            case BOOL, SIGNED -> wider(a, b);
        };
    }

    /** The type that functions such as {@code sqrt} give. */
    public static DType floatThatHolds(DType type) {
        return switch (type) {
            case BOOL, INT8, UINT8 -> FLOAT16;
            case INT16, UINT16 -> FLOAT32;
            case INT32, UINT32, INT64, UINT64 -> FLOAT64;
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 -> type;
        };
    }

    /** The narrowest complex type that holds a type's values. */
    public static DType complexThatHolds(DType type) {
        return floatThatHolds(type).partType() == FLOAT64 ? DType.COMPLEX128 : DType.COMPLEX64;
    }

    /** The type of a quotient or a mean. */
    public static DType fractional(DType type) {
        return switch (type.kind()) {
            case FLOAT, COMPLEX -> type;
            case BOOL, SIGNED, UNSIGNED -> FLOAT64;
        };
    }

    /** The type of a sum. */
    public static DType sum(DType type) {
        return switch (type.kind()) {
            case FLOAT, COMPLEX -> type;
            case BOOL, SIGNED -> INT64;
            case UNSIGNED -> DType.UINT64;
        };
    }

    /** The type that values are added up in. */
    public static DType accumulator(DType type) {
        return type.isHalf() ? FLOAT32 : sum(type);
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

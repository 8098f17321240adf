package io.warpline.tensor;

/** One typed real value, as the bits that {@link DType#load} would give. */
public record Scalar(DType dtype, long bits) {
    public Scalar {
        if (dtype.isComplex()) {
            throw DType.unexpectedComplex();
        }
        bits = dtype.wrap(bits);
    }

    /** {@code value} rounded to a float type, or a whole value as any other type. */
    public static Scalar of(DType dtype, double value) {
        return switch (dtype.kind()) {
            case FLOAT -> new Scalar(dtype, Floats.encode(dtype, value));
            case BOOL, SIGNED, UNSIGNED -> new Scalar(dtype, (long) value);
            case COMPLEX -> throw DType.unexpectedComplex();
        };
    }

    public double asDouble() {
        return switch (dtype.kind()) {
            case FLOAT -> Floats.decode(dtype, bits);
            case UNSIGNED -> bits < 0 ? 2.0 * (double) (bits >>> 1 | (bits & 1)) : (double) bits;
            case BOOL, SIGNED -> (double) bits;
            case COMPLEX -> throw DType.unexpectedComplex();
        };
    }

    public boolean isZero() {
        return asDouble() == 0;
    }

    public boolean isOne() {
        return asDouble() == 1;
    }
}

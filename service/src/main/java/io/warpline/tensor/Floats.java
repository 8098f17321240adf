package io.warpline.tensor;

/** Conversions between doubles and the bits of each float type. All round once, to nearest, ties to even. */
public final class Floats {
    private static final int BFLOAT16_NAN = 0x7FC0;

    /** A float32 whose shortest digits, 7.038531e-26, give its neighbour to a client that reads them as a double. */
    private static final float DOUBLE_ROUNDS = Float.intBitsToFloat(0x15AE43FD);

    private Floats() {}

    /** Whether a float32's shortest digits give it back even to a reader that takes them for a double first. */
    public static boolean hasSafeShortestDigits(float value) {
        return Math.abs(value) != DOUBLE_ROUNDS;
    }

    public static double decode(DType type, long bits) {
        return switch (type) {
            case FLOAT16 -> Float.float16ToFloat((short) bits);
            case BFLOAT16 -> Float.intBitsToFloat((int) bits << 16);
            case FLOAT32 -> Float.intBitsToFloat((int) bits);
            case FLOAT64 -> Double.longBitsToDouble(bits);
            default -> throw new IllegalArgumentException(type + " is not a float type");
        };
    }

    public static long encode(DType type, double value) {
        return switch (type) {
            case FLOAT16 -> Short.toUnsignedLong(Float.floatToFloat16(roundToOdd(value)));
            case BFLOAT16 -> toBfloat16(roundToOdd(value));
            case FLOAT32 -> Integer.toUnsignedLong(Float.floatToRawIntBits((float) value));
            case FLOAT64 -> Double.doubleToRawLongBits(value);
            default -> throw new IllegalArgumentException(type + " is not a float type");
        };
    }

    /** The largest finite value of a float type. */
    public static double largest(DType type) {
        return decode(type, encode(type, Double.POSITIVE_INFINITY) - 1);
    }

    private static long toBfloat16(float value) {
        int bits = Float.floatToRawIntBits(value);
        return Float.isNaN(value) ? BFLOAT16_NAN : (bits + 0x7FFF + (bits >>> 16 & 1)) >>> 16;
    }

    /** Of the two floats around an inexact value, the odd one: rounding that again is the same as rounding once. */
    private static float roundToOdd(double value) {
        float nearest = (float) value;
        boolean odd = (Float.floatToRawIntBits(nearest) & 1) == 1;
        return nearest == value || odd ? nearest : Math.nextAfter(nearest, value);
    }
}

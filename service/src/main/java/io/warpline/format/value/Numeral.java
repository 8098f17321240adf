package io.warpline.format.value;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.DoubleStream;
import tools.jackson.core.io.NumberInput;

/**
 * A number parsed from text before its dtype is known, kept precisely enough to be rounded only once to any dtype.
 *
 * <p>A whole number is exact to 64 bits. Any other is the nearest double. If that double lies halfway between two
 * values of a narrower type, the flags also say whether the written number was above or below it.
 *
 * @param flags what {@code bits} hold, and how the number was written
 * @param bits a long, or the bits of a double
 */
public record Numeral(int flags, long bits) {
    /** The bits are a double's. */
    private static final int DOUBLE_BITS = 1;
    /** The bits are those of a number from 2^63 up. */
    private static final int UNSIGNED = 2;

    /** It was written with no point and no exponent. */
    private static final int DIGITS = 4;

    private static final int WHOLE = 8;
    private static final int ABOVE = 16;
    private static final int BELOW = 32;
    private static final int BOOL = 64;

    /** The flags of a run of digits that fits a long. */
    static final int PLAIN = DIGITS | WHOLE;

    public static final Numeral FALSE = new Numeral(BOOL | WHOLE, 0);
    public static final Numeral TRUE = new Numeral(BOOL | WHOLE, 1);

    /** Two decimals of this many digits never share a double. */
    private static final int DISTINCT_DIGITS = 15;

    private static final double[] POWERS_OF_TEN = DoubleStream.iterate(1, power -> 10 * power)
            .limit(DISTINCT_DIGITS + 1)
            .toArray();

    /** No float type overflows up to here. */
    private static final double LARGEST_FLOAT16 = Floats.largest(DType.FLOAT16);

    private static final long BELOW_FLOAT32_TIE = (1L << 28) - 1;

    public static Numeral of(long value) {
        return new Numeral(PLAIN, value);
    }

    public static Numeral nonFinite(double value) {
        return ofDouble(0, value);
    }

    /** One element of a tensor. */
    static Numeral of(Scalar scalar) {
        return switch (scalar.dtype()) {
            case COMPLEX64, COMPLEX128 -> throw DType.unexpectedComplex();
            case BOOL -> scalar.isZero() ? FALSE : TRUE;
            case INT8, INT16, INT32, INT64 -> of(scalar.bits());
            case UINT8, UINT16, UINT32, UINT64 ->
                new Numeral(scalar.bits() < 0 ? PLAIN | UNSIGNED : PLAIN, scalar.bits());
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> {
                double value = scalar.asDouble();
                yield Double.isFinite(value) ? exactly(new BigDecimal(value), value, 0) : nonFinite(value);
            }
        };
    }

    /** Reads a decimal number; {@code digits} says that it has no point and no exponent. */
    public static Numeral parse(char[] text, int offset, int length, boolean digits) {
        double nearest = NumberInput.parseDouble(text, offset, length, true);
        if (Double.isInfinite(nearest)) {
            return nonFinite(nearest);
        }
        int spelling = digits ? DIGITS : 0;
        if (nearest == 0) {
            return ofDouble(isWrittenZero(text, offset, length) ? WHOLE | spelling : 0, nearest);
        }
        boolean looksWhole = nearest == Math.rint(nearest);
        if (looksWhole && length <= DISTINCT_DIGITS && Math.abs(nearest) < 1e15) {
            return new Numeral(WHOLE | spelling, (long) nearest);
        }
        if (!looksWhole && !isTie(nearest)) {
            return ofDouble(0, nearest);
        }
        return exactly(new BigDecimal(text, offset, length), nearest, spelling);
    }

    /** Whether {@link #ofShortDecimal} can read a number of {@code length} digits, which has a point and no exponent. */
    public static boolean isShortDecimal(long digits, int length, int afterPoint) {
        return length <= DISTINCT_DIGITS && digits != 0 && !isTie(digits / POWERS_OF_TEN[afterPoint]);
    }

    /** A shortcut for {@link #parse}. Both parts of the quotient are exact, so it is the nearest double. */
    public static Numeral ofShortDecimal(long digits, int afterPoint) {
        double nearest = digits / POWERS_OF_TEN[afterPoint];
        boolean whole = nearest == Math.rint(nearest);
        return new Numeral(whole ? WHOLE : DOUBLE_BITS, whole ? (long) nearest : Double.doubleToRawLongBits(nearest));
    }

    private static Numeral exactly(BigDecimal exact, double nearest, int spelling) {
        boolean whole = exact.scale() <= 0 || exact.stripTrailingZeros().scale() <= 0;
        if (whole && nearest != 0 && Math.abs(nearest) <= 0x1p64) {
            BigInteger integer = exact.toBigInteger();
            if (integer.bitLength() < Long.SIZE) {
                return new Numeral(WHOLE | spelling, integer.longValue());
            }
            if (integer.bitLength() == Long.SIZE && integer.signum() > 0) {
                return new Numeral(WHOLE | UNSIGNED | spelling, integer.longValue());
            }
        }
        int side = isTie(nearest) ? exact.compareTo(new BigDecimal(nearest)) : 0;
        return ofDouble((whole ? WHOLE | spelling : 0) | (side > 0 ? ABOVE : 0) | (side < 0 ? BELOW : 0), nearest);
    }

    private static Numeral ofDouble(int flags, double value) {
        return new Numeral(DOUBLE_BITS | flags, Double.doubleToRawLongBits(value));
    }

    private static boolean isWrittenZero(char[] text, int offset, int length) {
        for (int i = offset; i < offset + length && text[i] != 'e' && text[i] != 'E'; i++) {
            if (text[i] >= '1' && text[i] <= '9') {
                return false;
            }
        }
        return true;
    }

    /** Whether a double lies halfway between two values of some narrower type. */
    private static boolean isTie(double value) {
        return (Double.doubleToRawLongBits(value) & BELOW_FLOAT32_TIE) == 0
                && (isTie(value, DType.FLOAT32) || isTie(value, DType.FLOAT16) || isTie(value, DType.BFLOAT16));
    }

    private static boolean isTie(double value, DType type) {
        return Floats.encode(type, Math.nextUp(value)) != Floats.encode(type, Math.nextDown(value));
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    boolean isBool() {
        return has(BOOL);
    }

    boolean isWhole() {
        return has(WHOLE);
    }

    /** Whether this is a bool, or was written with no point and no exponent. */
    boolean isSpelledAsInteger() {
        return has(DIGITS | BOOL);
    }

    /** Whether an integer type, or bool, holds this exactly. */
    boolean fits(DType type) {
        if (has(DOUBLE_BITS)) {
            return isWhole() && nearest() == 0;
        }
        if (has(UNSIGNED)) {
            return type == DType.UINT64;
        }
        return type == DType.BOOL
                ? bits == 0 || bits == 1
                : type.wrap(bits) == bits && (bits >= 0 || type.isSignedInteger());
    }

    /** Whether this was a run of digits that a double might not hold. */
    boolean isLongDigits() {
        return has(DIGITS) && !has(DOUBLE_BITS) && Long.compareUnsigned(magnitude(), 1L << 53) > 0;
    }

    /** Whether a float type would change this whole number. */
    boolean isRoundedBy(DType type) {
        double rounded = Floats.decode(type, rounded(type));
        return Double.isInfinite(rounded) || new BigDecimal(rounded).compareTo(new BigDecimal(toString())) != 0;
    }

    /** Whether this is finite, a float type would make it infinite, and it lies on a side that does not saturate. */
    boolean overflows(DType type, Saturation saturation) {
        double value = nearest();
        return Math.abs(value) > LARGEST_FLOAT16
                && Double.isFinite(value)
                && Double.isInfinite(Floats.decode(type, rounded(type)))
                && !saturation.covers(value < 0);
    }

    Problem overflowOf(DType type) {
        return new Problem(
                Code.INVALID_DATA,
                "%s does not fit %s, whose largest finite value is %s; use a wider type, or write \"%sInfinity\"."
                        .formatted(this, type, Floats.largest(type), nearest() < 0 ? "-" : ""));
    }

    private long rounded(DType type) {
        return Floats.encode(type, type == DType.FLOAT64 ? nearest() : forNarrowing());
    }

    /** The bits of this as an element: rounded once to a float type, or exact in any other, unless it saturates. */
    long bitsAs(DType type, Saturation saturation) {
        return switch (type) {
            case COMPLEX64, COMPLEX128 -> throw DType.unexpectedComplex();
            case BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 -> integerBits(type, saturation);
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> {
                if (overflows(type, saturation)) {
                    throw overflowOf(type);
                }
                yield rounded(type);
            }
        };
    }

    private long integerBits(DType type, Saturation saturation) {
        if (!fits(type)) {
            boolean negative = nearest() < 0;
            if (type.isInteger() && isWhole() && saturation.covers(negative)) {
                long least = type.isSignedInteger() ? -1L << (Byte.SIZE * type.bytes() - 1) : 0;
                return negative ? least : type.wrap(~least);
            }
            throw new Problem(
                    Code.INVALID_DATA,
                    isWhole()
                            ? "%s does not fit %s; use a type that holds it.".formatted(this, type)
                            : "%s is not a whole number, as %s needs; round it, or use a float type."
                                    .formatted(this, type));
        }
        return has(DOUBLE_BITS) ? 0 : bits;
    }

    private double nearest() {
        if (has(DOUBLE_BITS)) {
            return Double.longBitsToDouble(bits);
        }
        return has(UNSIGNED) ? new Scalar(DType.UINT64, bits).asDouble() : (double) bits;
    }

    /** A double that is on the same side of every narrower type's ties as the number itself. */
    private double forNarrowing() {
        if (has(DOUBLE_BITS)) {
            return has(ABOVE) ? Math.nextUp(nearest()) : has(BELOW) ? Math.nextDown(nearest()) : nearest();
        }
        long magnitude = magnitude();
        if (magnitude >>> 53 == 0) {
            return (double) bits;
        }
        long odd = magnitude >>> 11 | ((magnitude & 0x7FF) == 0 ? 0 : 1);
        return (has(UNSIGNED) || bits > 0 ? 0x1p11 : -0x1p11) * (double) odd;
    }

    private long magnitude() {
        return has(UNSIGNED) || bits >= 0 ? bits : -bits;
    }

    /** JSON that, parsed again, has the same value in every dtype, and is spelled as an integer only if this was. */
    public String toJson() {
        if (!has(DOUBLE_BITS)) {
            return isSpelledAsInteger() ? toString() : this + ".0";
        }
        if (!Double.isFinite(nearest())) {
            return "\"" + nearest() + "\"";
        }
        String decimal = decimal();
        if (has(DIGITS)) {
            return nearest() == 0
                    ? decimal.replace(".0", "")
                    : new BigDecimal(decimal).toBigInteger().toString();
        }
        return decimal.contains(".") || decimal.contains("E") || decimal.contains("e") ? decimal : decimal + ".0";
    }

    /** A decimal that every type rounds as it does this finite double. */
    private String decimal() {
        double nearest = nearest();
        boolean hidesFraction = !isWhole() && nearest == Math.rint(nearest);
        if (nearest == 0 && hidesFraction) {
            return bits < 0 ? "-1e-999" : "1e-999";
        }
        if (nearest == 0 || !(hidesFraction || isTie(nearest))) {
            return toString();
        }
        // The shortest digits of the double could lie on the other side of a tie, or be whole where the number is not.
        BigDecimal nudge = new BigDecimal(isWhole() ? 1 : Math.min(Math.ulp(nearest), 1) / 8);
        int side = has(BELOW) ? -1 : has(ABOVE) || hidesFraction ? 1 : 0;
        return new BigDecimal(nearest)
                .add(nudge.multiply(BigDecimal.valueOf(side)))
                .stripTrailingZeros()
                .toString();
    }

    @Override
    public String toString() {
        if (isBool()) {
            return Boolean.toString(bits != 0);
        }
        if (has(DOUBLE_BITS)) {
            return Double.toString(nearest());
        }
        return has(UNSIGNED) ? Long.toUnsignedString(bits) : Long.toString(bits);
    }
}

package io.warpline.tensor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * An element type. Elements are little-endian, a bool is one byte that holds 0 or 1, and a complex number is its real
 * part followed by its imaginary part.
 */
public enum DType {
    BOOL(Kind.BOOL, 1),
    INT8(Kind.SIGNED, 1),
    UINT8(Kind.UNSIGNED, 1),
    INT16(Kind.SIGNED, 2),
    UINT16(Kind.UNSIGNED, 2),
    INT32(Kind.SIGNED, 4),
    UINT32(Kind.UNSIGNED, 4),
    INT64(Kind.SIGNED, 8),
    UINT64(Kind.UNSIGNED, 8),
    FLOAT16(Kind.FLOAT, 2),
    BFLOAT16(Kind.FLOAT, 2),
    FLOAT32(Kind.FLOAT, 4),
    FLOAT64(Kind.FLOAT, 8),
    COMPLEX64(Kind.COMPLEX, 8),
    COMPLEX128(Kind.COMPLEX, 16);

    /** Code that treats kinds differently switches on this, so that the compiler finds it when a kind is added. */
    public enum Kind {
        BOOL,
        SIGNED,
        UNSIGNED,
        FLOAT,
        COMPLEX
    }

    /** Every type but the complex ones. Devices compute in these alone. */
    public static final List<DType> REAL =
            Arrays.stream(values()).filter(type -> !type.isComplex()).toList();

    private final Kind kind;
    private final int bytes;
    private final String wireName = name().toLowerCase(Locale.ROOT);

    DType(Kind kind, int bytes) {
        this.kind = kind;
        this.bytes = bytes;
    }

    public static DType named(String name) {
        for (DType type : values()) {
            if (type.wireName.equals(name)) {
                return type;
            }
        }
        throw new Problem(
                Code.INVALID_DTYPE,
                Problem.quote(name) + " is not a supported type; use one of " + Arrays.toString(values()) + ".");
    }

    public Kind kind() {
        return kind;
    }

    public int bytes() {
        return bytes;
    }

    public boolean isFloat() {
        return kind == Kind.FLOAT;
    }

    public boolean isComplex() {
        return kind == Kind.COMPLEX;
    }

    /** Whether this is a float or a complex type. */
    public boolean isInexact() {
        return isFloat() || isComplex();
    }

    /** The type of each part of a complex number. A real type is its own. */
    public DType partType() {
        return this == COMPLEX64 ? FLOAT32 : this == COMPLEX128 ? FLOAT64 : this;
    }

    /** How many real numbers an element consists of. */
    public int partCount() {
        return isComplex() ? 2 : 1;
    }

    /** The error for a complex type in code that lowering gives only real ones, such as a device's. */
    public static IllegalStateException unexpectedComplex() {
        return new IllegalStateException("a complex value was not split into its parts");
    }

    public boolean isHalf() {
        return isFloat() && bytes == 2;
    }

    /** Whether this is a signed or unsigned integer type; bool is neither. */
    public boolean isInteger() {
        return kind == Kind.SIGNED || kind == Kind.UNSIGNED;
    }

    public boolean isSignedInteger() {
        return kind == Kind.SIGNED;
    }

    /** The bits that hold the magnitude of an integer or a bool: all its values are below 2 to this power. */
    public int magnitudeBits() {
        return switch (kind) {
            case BOOL -> 1;
            case SIGNED -> Byte.SIZE * bytes - 1;
            case UNSIGNED -> Byte.SIZE * bytes;
            case FLOAT, COMPLEX -> throw new IllegalStateException(this + " is not an integer type");
        };
    }

    /** The bits of element {@code index}, sign-extended for signed integers and zero-extended otherwise. */
    public long load(MemorySegment data, long index) {
        return wrap(
                switch (bytes) {
                    case 1 -> data.get(JAVA_BYTE, index);
                    case 2 -> data.getAtIndex(JAVA_SHORT_UNALIGNED, index);
                    case 4 -> data.getAtIndex(JAVA_INT_UNALIGNED, index);
                    case 8 -> data.getAtIndex(JAVA_LONG_UNALIGNED, index);
                    default -> throw unexpectedComplex();
                });
    }

    public void store(MemorySegment data, long index, long bits) {
        switch (bytes) {
            case 1 -> data.set(JAVA_BYTE, index, (byte) bits);
            case 2 -> data.setAtIndex(JAVA_SHORT_UNALIGNED, index, (short) bits);
            case 4 -> data.setAtIndex(JAVA_INT_UNALIGNED, index, (int) bits);
            case 8 -> data.setAtIndex(JAVA_LONG_UNALIGNED, index, bits);
            default -> throw unexpectedComplex();
        }
    }

    /** Stores a real number, given as the bits of the {@link #partType}. A complex element gets an imaginary part of 0. */
    public void storeReal(MemorySegment data, long index, long bits) {
        if (isComplex()) {
            partType().store(data, 2 * index, bits);
            partType().store(data, 2 * index + 1, 0);
        } else {
            store(data, index, bits);
        }
    }

    /** Cuts {@code bits} to this type's width, and extends them again as {@link #load} does. */
    public long wrap(long bits) {
        int spare = Long.SIZE - Byte.SIZE * bytes;
        return isSignedInteger() ? bits << spare >> spare : bits << spare >>> spare;
    }

    @Override
    public String toString() {
        return wireName;
    }
}

package io.warpline.client;

import java.nio.ByteBuffer;
import java.util.Locale;

/** A tensor's element type. */
public enum DType {
    BOOL(1, "b1", "BOOL"),
    INT8(1, "i1", "I8"),
    UINT8(1, "u1", "U8"),
    INT16(2, "i2", "I16"),
    UINT16(2, "u2", "U16"),
    INT32(4, "i4", "I32"),
    UINT32(4, "u4", "U32"),
    INT64(8, "i8", "I64"),
    UINT64(8, "u8", "U64"),
    FLOAT16(2, "f2", "F16"),
    BFLOAT16(2, "", "BF16"),
    FLOAT32(4, "f4", "F32"),
    FLOAT64(8, "f8", "F64"),
    COMPLEX64(8, "c8", "C64"),
    COMPLEX128(16, "c16", "C128");

    private final int bytes;
    final String inNpy;
    final String inSafetensors;

    DType(int bytes, String inNpy, String inSafetensors) {
        this.bytes = bytes;
        this.inNpy = inNpy;
        this.inSafetensors = inSafetensors;
    }

    static DType of(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    public int bytes() {
        return bytes;
    }

    /** The type of each part of a complex number. A real type is its own. */
    DType partType() {
        return this == COMPLEX64 ? FLOAT32 : this == COMPLEX128 ? FLOAT64 : this;
    }

    long integerAt(ByteBuffer data, int index) {
        int at = index * bytes;
        return switch (this) {
            case BOOL -> data.get(at) == 0 ? 0 : 1;
            case INT8 -> data.get(at);
            case UINT8 -> Byte.toUnsignedLong(data.get(at));
            case INT16 -> data.getShort(at);
            case UINT16 -> Short.toUnsignedLong(data.getShort(at));
            case INT32 -> data.getInt(at);
            case UINT32 -> Integer.toUnsignedLong(data.getInt(at));
            case INT64, UINT64 -> data.getLong(at);
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 ->
                throw new IllegalStateException("the tensor is " + this + "; read it as floats or doubles");
            case COMPLEX64, COMPLEX128 ->
                throw new IllegalStateException("the tensor is " + this + "; read its real() and imag()");
        };
    }

    double realAt(ByteBuffer data, int index) {
        int at = index * bytes;
        return switch (this) {
            case FLOAT64 -> data.getDouble(at);
            case FLOAT32 -> data.getFloat(at);
            case BFLOAT16 -> Float.intBitsToFloat(data.getShort(at) << 16);
            case FLOAT16 -> half(data.getShort(at));
            case UINT64 -> Double.parseDouble(Long.toUnsignedString(data.getLong(at)));
            default -> (double) integerAt(data, index);
        };
    }

    /** Java 17 has no Float.float16ToFloat. */
    private static float half(short bits) {
        int magnitude = bits & 0x7FFF;
        float value = magnitude < 0x7C00
                ? Float.intBitsToFloat(magnitude << 13) * 0x1p112f
                : Float.intBitsToFloat(0x7F800000 | (magnitude << 13));
        return bits < 0 ? -value : value;
    }

    /** The service's name for it, such as {@code float32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

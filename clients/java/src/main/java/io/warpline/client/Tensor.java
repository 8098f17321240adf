package io.warpline.client;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable array of under 2 GiB. Flat elements are in row-major order. Where a shape is left out, the
 * tensor is a vector.
 */
public final class Tensor {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    private final DType dtype;
    private final List<Long> shape;
    private final ByteBuffer data;

    /** A tensor of zeros, which whoever makes it fills through {@link #array}. */
    Tensor(DType dtype, List<Long> shape) {
        this(dtype, shape, ByteBuffer.allocate(bytesOf(dtype, shape)).order(ByteOrder.LITTLE_ENDIAN));
    }

    private Tensor(DType dtype, List<Long> shape, ByteBuffer data) {
        if (bytesOf(dtype, shape) != data.capacity()) {
            throw new IllegalArgumentException(
                    "%s elements don't make the shape %s".formatted(data.capacity() / dtype.bytes(), shape));
        }
        this.dtype = dtype;
        this.shape = List.copyOf(shape);
        this.data = data;
    }

    static int bytesOf(DType dtype, List<Long> shape) {
        if (shape.stream().anyMatch(extent -> extent < 0)) {
            throw new IllegalArgumentException("the shape " + shape + " has a negative extent");
        }
        double bytes = shape.stream().mapToDouble(Long::doubleValue).reduce(dtype.bytes(), (a, b) -> a * b);
        if (bytes > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "%s %s takes 2 GiB or more; store it, and move its rows in parts".formatted(dtype, shape));
        }
        return (int) bytes;
    }

    private static Tensor zeros(DType dtype, int count, long... shape) {
        Tensor vector = new Tensor(dtype, List.of((long) count));
        return shape.length == 0 ? vector : vector.reshape(shape);
    }

    public static Tensor of(float[] values, long... shape) {
        Tensor tensor = zeros(DType.FLOAT32, values.length, shape);
        tensor.data.asFloatBuffer().put(values);
        return tensor;
    }

    public static Tensor of(double[] values, long... shape) {
        Tensor tensor = zeros(DType.FLOAT64, values.length, shape);
        tensor.data.asDoubleBuffer().put(values);
        return tensor;
    }

    public static Tensor of(int[] values, long... shape) {
        Tensor tensor = zeros(DType.INT32, values.length, shape);
        tensor.data.asIntBuffer().put(values);
        return tensor;
    }

    public static Tensor of(long[] values, long... shape) {
        Tensor tensor = zeros(DType.INT64, values.length, shape);
        tensor.data.asLongBuffer().put(values);
        return tensor;
    }

    public static Tensor of(float[][] rows) {
        return ofArray(rows);
    }

    public static Tensor of(double[][] rows) {
        return ofArray(rows);
    }

    /**
     * A copy of an array of numbers or booleans of any rank, such as an {@code int[][][]}, or of a collection of such
     * arrays as its rows. It has the array's own type, which for {@code byte} is int8.
     */
    public static Tensor ofArray(Object array) {
        return JavaArrays.toTensor(array);
    }

    /** A tensor of any type, from a copy of the little-endian elements that remain in a buffer. */
    public static Tensor ofBytes(DType dtype, ByteBuffer elements, long... shape) {
        if (elements.remaining() % dtype.bytes() != 0) {
            throw new IllegalArgumentException(elements.remaining() + " bytes are not whole elements of " + dtype);
        }
        Tensor tensor = zeros(dtype, elements.remaining() / dtype.bytes(), shape);
        elements.duplicate().get(tensor.array());
        return tensor;
    }

    /** A complex tensor from parts of one shape, which are both float32 or both float64. */
    public static Tensor complex(Tensor real, Tensor imag) {
        DType dtype = real.dtype == DType.FLOAT32 ? DType.COMPLEX64 : DType.COMPLEX128;
        if (real.dtype != dtype.partType() || imag.dtype != real.dtype || !real.shape.equals(imag.shape)) {
            throw new IllegalArgumentException(
                    "the parts are %s and %s; give one shape, in float32 or float64".formatted(real, imag));
        }
        Tensor tensor = new Tensor(dtype, real.shape);
        int width = real.dtype.bytes();
        for (int at = 0; at < real.array().length; at += width) {
            System.arraycopy(real.array(), at, tensor.array(), 2 * at, width);
            System.arraycopy(imag.array(), at, tensor.array(), 2 * at + width, width);
        }
        return tensor;
    }

    /** Reads a file that NumPy saved, in either byte order and in C or Fortran order. */
    public static Tensor readNpy(Path file) throws IOException {
        return Npy.read(file);
    }

    public void writeNpy(Path file) throws IOException {
        Npy.write(this, file);
    }

    public DType dtype() {
        return dtype;
    }

    public List<Long> shape() {
        return shape;
    }

    /** The number of elements. */
    public int size() {
        return data.capacity() / dtype.bytes();
    }

    /** The same elements in another shape. With no extents, it is a scalar. */
    public Tensor reshape(long... extents) {
        return new Tensor(dtype, Arrays.stream(extents).boxed().toList(), data);
    }

    /** The real parts. A real tensor is its own. */
    public Tensor real() {
        return dtype.partType() == dtype ? this : part(0);
    }

    /** The imaginary parts. Those of a real tensor are 0. */
    public Tensor imag() {
        return dtype.partType() == dtype ? new Tensor(dtype, shape) : part(1);
    }

    private Tensor part(int index) {
        Tensor part = new Tensor(dtype.partType(), shape);
        int width = part.dtype.bytes();
        for (int at = 0; at < part.array().length; at += width) {
            System.arraycopy(array(), 2 * at + index * width, part.array(), at, width);
        }
        return part;
    }

    /** The elements, of any real type, rounded if need be. */
    public float[] toFloats() {
        float[] values = new float[size()];
        if (dtype == DType.FLOAT32) {
            data.asFloatBuffer().get(values);
        } else {
            for (int i = 0; i < values.length; i++) {
                values[i] = (float) dtype.realAt(data, i);
            }
        }
        return values;
    }

    /** The elements, of any real type, rounded if need be. */
    public double[] toDoubles() {
        double[] values = new double[size()];
        Arrays.setAll(values, i -> dtype.realAt(data, i));
        return values;
    }

    /** The elements of an integer or bool tensor. Those of uint64 keep their bits. */
    public long[] toLongs() {
        long[] values = new long[size()];
        Arrays.setAll(values, i -> dtype.integerAt(data, i));
        return values;
    }

    /** The elements of an integer or bool tensor. It is an {@link ArithmeticException} if an int can't hold one. */
    public int[] toInts() {
        int[] values = new int[size()];
        Arrays.setAll(values, i -> {
            long value = dtype.integerAt(data, i);
            if (dtype == DType.UINT64 && value < 0) {
                throw new ArithmeticException("integer overflow");
            }
            return Math.toIntExact(value);
        });
        return values;
    }

    /**
     * The elements as nested arrays of the tensor's rank, such as {@code toArray(float[][].class)} for a matrix. They may
     * be of {@code float}, {@code double}, {@code int}, {@code long} or {@code boolean}, and are converted as by the flat methods.
     */
    public <T> T toArray(Class<T> type) {
        return type.cast(JavaArrays.fromTensor(this, type));
    }

    /** The elements, read-only and little-endian. */
    public ByteBuffer bytes() {
        return data.asReadOnlyBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    @SuppressWarnings("ByteBufferBackingArray") // The buffer is always a whole array of our own.
    byte[] array() {
        return data.array();
    }

    /** Whether the types, the shapes and the bits are the same. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tensor that
                && dtype == that.dtype
                && shape.equals(that.shape)
                && data.equals(that.data);
    }

    @Override
    public int hashCode() {
        return Objects.hash(dtype, shape, data);
    }

    @Override
    public String toString() {
        return dtype + " " + shape;
    }
}

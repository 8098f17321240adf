package io.warpline.client;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies Java's nested arrays, and collections of them, into tensors of the arrays' own element type, and back. */
final class JavaArrays {
    private static final Map<Class<?>, DType> TYPES = Map.ofEntries(
            Map.entry(boolean.class, DType.BOOL),
            Map.entry(Boolean.class, DType.BOOL),
            Map.entry(byte.class, DType.INT8),
            Map.entry(Byte.class, DType.INT8),
            Map.entry(short.class, DType.INT16),
            Map.entry(Short.class, DType.INT16),
            Map.entry(int.class, DType.INT32),
            Map.entry(Integer.class, DType.INT32),
            Map.entry(long.class, DType.INT64),
            Map.entry(Long.class, DType.INT64),
            Map.entry(float.class, DType.FLOAT32),
            Map.entry(Float.class, DType.FLOAT32),
            Map.entry(double.class, DType.FLOAT64),
            Map.entry(Double.class, DType.FLOAT64));

    private JavaArrays() {}

    /** Whether this is an array of numbers or booleans, of any rank, or a collection that starts with one. */
    static boolean isTyped(Object value) {
        return arrayType(value) != null;
    }

    private static @Nullable Class<?> arrayType(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        if (value.getClass().isArray() && TYPES.containsKey(elementType(value.getClass()))) {
            return value.getClass();
        }
        List<?> items = items(value);
        return items == null || items.isEmpty() ? null : arrayType(items.get(0));
    }

    private static Class<?> elementType(Class<?> type) {
        return type.isArray() ? elementType(type.getComponentType()) : type;
    }

    /** The items of a collection or of any array, or null for another value. */
    static @Nullable List<?> items(@Nullable Object value) {
        if (value instanceof Collection<?> collection) {
            return new ArrayList<>(collection);
        }
        if (value == null || !value.getClass().isArray()) {
            return null;
        }
        Object[] items = new Object[Array.getLength(value)];
        Arrays.setAll(items, i -> Array.get(value, i));
        return Arrays.asList(items);
    }

    static Object fromTensor(Tensor tensor, Class<?> type) {
        int rank = type.getName().lastIndexOf('[') + 1;
        if (rank != tensor.shape().size() || rank == 0) {
            throw new IllegalArgumentException("the tensor is %s, which is no %s; reshape it, or read it flat"
                    .formatted(tensor, type.getSimpleName()));
        }
        Object flat = switch (elementType(type).getName()) {
            case "float" -> tensor.toFloats();
            case "double" -> tensor.toDoubles();
            case "int" -> tensor.toInts();
            case "long" -> tensor.toLongs();
            case "boolean" -> nonzero(tensor.toLongs());
            default ->
                throw new IllegalArgumentException(
                        "ask for arrays of float, double, int, long or boolean, and not for " + type.getSimpleName());
        };
        return nest(flat, 0, tensor.shape(), type);
    }

    private static boolean[] nonzero(long[] values) {
        boolean[] flags = new boolean[values.length];
        for (int i = 0; i < flags.length; i++) {
            flags[i] = values[i] != 0;
        }
        return flags;
    }

    /** One array of this shape, where {@code index} counts the arrays of that shape in the flat elements. */
    private static Object nest(Object flat, int index, List<Long> shape, Class<?> type) {
        int length = Math.toIntExact(shape.get(0));
        Object array = Array.newInstance(type.getComponentType(), length);
        if (shape.size() == 1) {
            System.arraycopy(flat, index * length, array, 0, length);
            return array;
        }
        List<Long> rowShape = shape.subList(1, shape.size());
        Arrays.setAll((Object[]) array, row -> nest(flat, index * length + row, rowShape, type.getComponentType()));
        return array;
    }

    static Tensor toTensor(Object values) {
        Class<?> type = arrayType(values);
        DType dtype = type == null ? null : TYPES.get(elementType(type));
        if (type == null || dtype == null) {
            throw new IllegalArgumentException("a %s is not an array of numbers or booleans, nor a list of such arrays"
                    .formatted(values.getClass().getSimpleName()));
        }
        Tensor tensor = new Tensor(dtype, shapeOf(values, type));
        copy(values, tensor, 0, ByteBuffer.wrap(tensor.array()).order(ByteOrder.LITTLE_ENDIAN));
        return tensor;
    }

    /** The lengths of the first row at each depth. Below an empty array, the type still gives the rank. */
    private static List<Long> shapeOf(Object values, Class<?> arrayType) {
        List<Long> shape = new ArrayList<>();
        Object first = values;
        while (!arrayType.isInstance(first)) {
            List<?> rows = rows(first);
            shape.add((long) rows.size());
            first = rows.get(0);
        }
        for (Class<?> type = arrayType; type.isArray(); type = type.getComponentType()) {
            int length = first == null ? 0 : Array.getLength(first);
            shape.add((long) length);
            first = length == 0 ? null : Array.get(first, 0);
        }
        return shape;
    }

    private static List<?> rows(@Nullable Object value) {
        List<?> rows = items(value);
        if (rows == null) {
            throw new IllegalArgumentException("found " + value + " where a row is due");
        }
        return rows;
    }

    private static void copy(@Nullable Object values, Tensor tensor, int axis, ByteBuffer into) {
        long length = tensor.shape().get(axis);
        if (axis < tensor.shape().size() - 1) {
            List<?> rows = rows(values);
            requireLength(rows.size(), length);
            rows.forEach(row -> copy(row, tensor, axis + 1, into));
            return;
        }
        if (values == null
                || !values.getClass().isArray()
                || TYPES.get(values.getClass().getComponentType()) != tensor.dtype()) {
            throw new IllegalArgumentException("a row is %s, and the first is an array of %s"
                    .formatted(
                            values == null ? "null" : "a " + values.getClass().getSimpleName(), tensor.dtype()));
        }
        requireLength(Array.getLength(values), length);
        copyRow(values, tensor.dtype(), into.slice().order(ByteOrder.LITTLE_ENDIAN));
        into.position(into.position() + (int) length * tensor.dtype().bytes());
    }

    private static void copyRow(Object row, DType dtype, ByteBuffer into) {
        if (row instanceof float[] floats) {
            into.asFloatBuffer().put(floats);
        } else if (row instanceof double[] doubles) {
            into.asDoubleBuffer().put(doubles);
        } else if (row instanceof int[] ints) {
            into.asIntBuffer().put(ints);
        } else if (row instanceof long[] longs) {
            into.asLongBuffer().put(longs);
        } else if (row instanceof short[] shorts) {
            into.asShortBuffer().put(shorts);
        } else if (row instanceof byte[] bytes) {
            into.put(bytes);
        } else {
            for (int i = 0; i < Array.getLength(row); i++) {
                putBoxed(Array.get(row, i), dtype, into);
            }
        }
    }

    private static void putBoxed(@Nullable Object element, DType dtype, ByteBuffer into) {
        if (element == null) {
            throw new IllegalArgumentException("an element is null; write a missing value as NaN");
        }
        switch (dtype) {
            case BOOL -> into.put((byte) ((Boolean) element ? 1 : 0));
            case INT8 -> into.put((Byte) element);
            case INT16 -> into.putShort((Short) element);
            case INT32 -> into.putInt((Integer) element);
            case INT64 -> into.putLong((Long) element);
            case FLOAT32 -> into.putFloat((Float) element);
            case FLOAT64 -> into.putDouble((Double) element);
            default -> throw new IllegalStateException("Java has no array of " + dtype);
        }
    }

    private static void requireLength(int row, long first) {
        if (row != first) {
            throw new IllegalArgumentException("a row has %s elements, and the first has %s".formatted(row, first));
        }
    }
}

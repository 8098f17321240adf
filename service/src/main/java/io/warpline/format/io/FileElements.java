package io.warpline.format.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Converts tensor elements from a file's layout to ours: little-endian, C order, and bools of 0 and 1. */
public final class FileElements {
    /** Bytes that pass through the heap at a time. Larger blocks leave the core's cache. */
    private static final int BLOCK = 1 << 17;

    private static final int TILE = 32;

    private FileElements() {}

    public static void write(MemorySegment data, OutputStream out) throws IOException {
        byte[] block = new byte[(int) Math.min(BLOCK, data.byteSize())];
        for (long done = 0; done < data.byteSize(); done += block.length) {
            int count = (int) Math.min(block.length, data.byteSize() - done);
            MemorySegment.copy(data, JAVA_BYTE, done, block, 0, count);
            out.write(block, 0, count);
        }
    }

    public static void normaliseBools(HostTensor tensor) {
        if (tensor.dtype() == DType.BOOL) {
            MemorySegment data = tensor.data();
            for (long i = 0; i < data.byteSize(); i++) {
                data.set(JAVA_BYTE, i, (byte) (-(data.get(JAVA_BYTE, i) & 0xFF) >>> 31));
            }
        }
    }

    public static void swapBytes(HostTensor whole) {
        HostTensor tensor = whole.flatParts();
        ValueLayout element = switch (tensor.dtype().bytes()) {
            case 1 -> JAVA_BYTE;
            case 2 -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case 4 -> ValueLayout.JAVA_INT_UNALIGNED;
            default -> ValueLayout.JAVA_LONG_UNALIGNED;
        };
        MemorySegment.copy(
                tensor.data(),
                element.withOrder(ByteOrder.BIG_ENDIAN),
                0,
                tensor.data(),
                element.withOrder(ByteOrder.LITTLE_ENDIAN),
                0,
                tensor.shape().size());
    }

    /** Copies a tensor from Fortran order to C order, and frees the source. */
    public static HostTensor fromFortranOrder(HostTensor source, HostAllocator allocator) {
        long[] extents = Arrays.stream(source.shape().toArray())
                .filter(extent -> extent != 1)
                .toArray();
        if (extents.length < 2 || source.shape().size() == 0) {
            return source;
        }
        HostTensor target = HostTensor.allocate(source.type(), allocator);
        long rows = extents[0];
        long columns = extents[extents.length - 1];
        long planes = source.shape().size() / rows / columns;
        for (long plane = 0; plane < planes; plane++) {
            long from = reversed(plane, extents) * rows;
            transpose(source, from, planes * rows, target, plane * columns, planes * columns, rows, columns);
        }
        allocator.release(source.data());
        return target;
    }

    /** Converts a C-order index over the middle axes (all but the first and the last) to Fortran order. */
    private static long reversed(long index, long[] extents) {
        long rest = index;
        long reversed = 0;
        for (int axis = extents.length - 2; axis > 0; axis--) {
            reversed = reversed * extents[axis] + rest % extents[axis];
            rest /= extents[axis];
        }
        return reversed;
    }

    /** Copies in tiles, so that both sides stay in the cache. */
    private static void transpose(
            HostTensor source,
            long from,
            long columnStride,
            HostTensor target,
            long to,
            long rowStride,
            long rows,
            long columns) {
        DType dtype = source.dtype().partType();
        int parts = source.dtype().partCount();
        for (long top = 0; top < rows; top += TILE) {
            for (long left = 0; left < columns; left += TILE) {
                for (long row = top; row < Math.min(rows, top + TILE); row++) {
                    for (long column = left; column < Math.min(columns, left + TILE); column++) {
                        long read = parts * (from + column * columnStride + row);
                        long written = parts * (to + row * rowStride + column);
                        for (int part = 0; part < parts; part++) {
                            dtype.store(target.data(), written + part, dtype.load(source.data(), read + part));
                        }
                    }
                }
            }
        }
    }
}

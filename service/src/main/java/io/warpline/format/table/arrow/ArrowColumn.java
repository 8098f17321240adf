package io.warpline.format.table.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.ColumnWriter;
import io.warpline.format.table.Inflation;
import io.warpline.format.table.Inflation.Codec;
import io.warpline.format.table.TypedTable;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FixedSizeList;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column of numbers, or of lists of them, in an Arrow file's record batches.
 *
 * @param list the column's field if it holds lists
 * @param element the field of its numbers
 */
record ArrowColumn(
        String name,
        DType dtype,
        @Nullable Field list,
        Field element,
        ArrowSchema.Place place,
        List<ArrowFile.Batch> batches,
        BodyBudget budget)
        implements TypedTable.Numeric {

    /** In place of a compressed buffer's length, this says that it was left as it is. */
    private static final long NOT_COMPRESSED = -1;

    @Override
    public boolean isList() {
        return list != null;
    }

    /** How many buffers come before the elements' own: the lists' validity, and their offsets if those vary. */
    private int listBuffers() {
        return list == null ? 0 : list.typeType() == Type.FixedSizeList ? 1 : 2;
    }

    private MemorySegment stored(ArrowFile.Batch batch, int index) {
        long at = (long) place.buffer() + index;
        for (int view = 0; view < place.views(); view++) {
            at += batch.header().variadicBufferCounts(view);
        }
        TypedTable.require(at >= 0 && at < batch.header().buffersLength(), "a record batch lacks a buffer");
        Buffer buffer = batch.header().buffers((int) at);
        return batch.body().asSlice(buffer.offset(), buffer.length());
    }

    @Override
    public void countInflation() {
        int buffers = listBuffers() + (element.typeType() == Type.Null ? 0 : 2);
        for (ArrowFile.Batch batch : batches) {
            for (int index = 0; index < buffers && batch.header().compression() != null; index++) {
                MemorySegment bytes = stored(batch, index);
                long size = bytes.byteSize() == 0 ? 0 : Math.max(0, bytes.get(JAVA_LONG_UNALIGNED, 0));
                budget.spendInflation(size);
            }
        }
    }

    @Override
    public int width() {
        if (list == null) {
            return 1;
        }
        if (list.typeType() == Type.FixedSizeList) {
            return ((FixedSizeList) list.type(new FixedSizeList())).listSize();
        }
        for (ArrowFile.Batch batch : batches) {
            try (Buffers buffers = new Buffers(batch)) {
                Lists lists = buffers.lists(0);
                for (long row = 0; row < batch.header().length(); row++) {
                    if (isValid(lists.validity, row)) {
                        return Math.toIntExact(lists.start(row + 1) - lists.start(row));
                    }
                }
            }
        }
        return 0;
    }

    @Override
    public TypedTable.Cursor open(int batch, ColumnWriter into) {
        Buffers buffers = new Buffers(batches.get(batch));
        try {
            return new BatchCursor(buffers, into);
        } catch (RuntimeException failure) {
            buffers.close();
            throw failure;
        }
    }

    /** A null bitmap says that nothing is null. */
    private static boolean isValid(@Nullable MemorySegment validity, long index) {
        return validity == null || ColumnWriter.bit(validity, index) == 1;
    }

    /** Where each row's list begins among the elements. With no offsets, the lists have one fixed length. */
    private record Lists(
            @Nullable MemorySegment validity, @Nullable MemorySegment offsets, DType offsetType, int width) {
        long start(long row) {
            return offsets == null ? row * width : offsetType.load(offsets, row);
        }
    }

    /** The column's buffers in one batch, which are decompressed as they are asked for. */
    private final class Buffers implements AutoCloseable {
        private final ArrowFile.Batch batch;
        private final List<Inflation> inflated = new ArrayList<>();

        Buffers(ArrowFile.Batch batch) {
            this.batch = batch;
        }

        MemorySegment get(int index) {
            MemorySegment bytes = stored(batch, index);
            BodyCompression compression = batch.header().compression();
            if (compression == null || bytes.byteSize() == 0) {
                return bytes;
            }
            long size = bytes.get(JAVA_LONG_UNALIGNED, 0);
            if (size == NOT_COMPRESSED) {
                return bytes.asSlice(Long.BYTES);
            }
            inflated.add(new Inflation(budget));
            Codec codec = compression.codec() == CompressionType.ZSTD ? Codec.ZSTD : Codec.LZ4_FRAME;
            return inflated.getLast().inflate(codec, bytes.asSlice(Long.BYTES), size);
        }

        @Nullable
        MemorySegment validity(int node, int buffer) {
            return batch.header().nodes(place.node() + node).nullCount() == 0 ? null : get(buffer);
        }

        Lists lists(int width) {
            DType offsetType = list != null && list.typeType() == Type.LargeList ? DType.INT64 : DType.INT32;
            return new Lists(isList() ? validity(0, 0) : null, listBuffers() == 2 ? get(1) : null, offsetType, width);
        }

        @Override
        public void close() {
            inflated.forEach(Inflation::close);
        }
    }

    private final class BatchCursor implements TypedTable.Cursor {
        private final Buffers buffers;
        private final ColumnWriter writer;
        private final Lists lists;
        private final byte type = element.typeType();
        private final @Nullable MemorySegment validity;
        private final MemorySegment data;
        private final long[] block = new long[ColumnWriter.BLOCK];

        BatchCursor(Buffers buffers, ColumnWriter writer) {
            this.buffers = buffers;
            this.writer = writer;
            this.lists = buffers.lists(writer.width());
            this.validity = type == Type.Null ? null : buffers.validity(isList() ? 1 : 0, listBuffers());
            this.data = type == Type.Null ? MemorySegment.NULL : buffers.get(listBuffers() + 1);
        }

        @Override
        public void readUpTo(long rows) {
            if (!isList()) {
                putElements(writer.rows(), rows);
                return;
            }
            for (long row = writer.rows(); row < rows; row++) {
                long start = lists.start(row);
                long length = lists.start(row + 1) - start;
                if (!isValid(lists.validity, row)) {
                    writer.putMissing(writer.width());
                } else if (length == writer.width()) {
                    putElements(start, start + length);
                } else {
                    throw writer.ragged(row, Long.toString(length));
                }
            }
        }

        private void putElements(long start, long stop) {
            for (long at = start; at < stop; ) {
                int most = type == Type.Null ? 0 : (int) Math.min(block.length, stop - at);
                int run = validity == null ? most : 0;
                while (run < most && isValid(validity, at + run)) {
                    run++;
                }
                if (run == 0) {
                    writer.putMissing(1);
                    at++;
                } else {
                    load(at, run);
                    writer.put(block, 0, run);
                    at += run;
                }
            }
        }

        private void load(long first, int count) {
            switch (type) {
                case Type.Bool -> ColumnWriter.loadBits(data, first, block, count);
                case Type.Decimal -> loadDecimals((Decimal) element.type(new Decimal()), first, count);
                default -> ColumnWriter.load(dtype, data, first, block, count);
            }
        }

        private void loadDecimals(Decimal decimal, long first, int count) {
            TypedTable.require(List.of(32, 64, 128, 256).contains(decimal.bitWidth()), "a type is unknown");
            byte[] bigEndian = new byte[decimal.bitWidth() / Byte.SIZE];
            for (int i = 0; i < count; i++) {
                for (int at = 0; at < bigEndian.length; at++) {
                    bigEndian[at] = data.get(JAVA_BYTE, (first + i + 1) * bigEndian.length - 1 - at);
                }
                block[i] = writer.decimal(new BigInteger(bigEndian), decimal.scale());
            }
        }

        @Override
        public void close() {
            buffers.close();
        }
    }
}

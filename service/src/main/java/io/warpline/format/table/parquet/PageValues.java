package io.warpline.format.table.parquet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.format.table.ColumnWriter;
import io.warpline.format.table.TypedTable;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.Type;

/** Decodes the values of a column's pages, in any encoding, to the bits that a {@link ColumnWriter} takes. */
final class PageValues {
    /** The values of one page that are not null, in order. */
    @FunctionalInterface
    interface Reader {
        void read(long[] into, int count);
    }

    /** Writers use blocks of 128 to 2,048 deltas. */
    private static final int MAX_DELTA_BLOCK = 1 << 16;

    private final Leaf leaf;
    private final ColumnWriter writer;
    private final DeltaHeap deltaHeap;
    private final int[] indices = new int[ColumnWriter.BLOCK];
    private final byte[] oneValue;
    private final MemorySegment oneValueView;
    private long pageHeap;

    PageValues(Leaf leaf, ColumnWriter writer, DeltaHeap deltaHeap) {
        this.leaf = leaf;
        this.writer = writer;
        this.deltaHeap = deltaHeap;
        this.oneValue = new byte[leaf.length()];
        this.oneValueView = MemorySegment.ofArray(oneValue);
    }

    /** Counts the heap of the last page's reader as free. */
    void releasePage() {
        deltaHeap.change(-pageHeap);
        pageHeap = 0;
    }

    Reader of(Pages.Page page, MemorySegment dictionary) {
        releasePage();
        MemorySegment bytes = page.values();
        boolean bools = leaf.type() == Type.BOOLEAN;
        return switch (page.encoding()) {
            case PLAIN -> bools ? bits(bytes) : plain(bytes);
            case PLAIN_DICTIONARY, RLE_DICTIONARY -> {
                TypedTable.require(!bools, "bools have a dictionary");
                yield indexed(bytes, dictionary);
            }
            case RLE -> {
                TypedTable.require(bools, "numbers are in an encoding for bools");
                yield runsOfBools(bytes);
            }
            case BYTE_STREAM_SPLIT -> {
                TypedTable.require(!bools, "bools are in an encoding for numbers");
                yield byteStreams(bytes);
            }
            case DELTA_BINARY_PACKED -> {
                TypedTable.require(leaf.type() == Type.INT32 || leaf.type() == Type.INT64, "deltas are not integers");
                yield deltas(bytes, page.entries());
            }
            case DELTA_BYTE_ARRAY -> {
                TypedTable.require(leaf.type() == Type.FIXED_LEN_BYTE_ARRAY, "numbers are in an encoding for text");
                yield prefixed(bytes, page.entries());
            }
            default -> throw TypedTable.damaged("its encoding " + page.encoding() + " is not read");
        };
    }

    /** The value at an index of a run in the plain encoding. */
    private long value(MemorySegment plain, long index) {
        if (leaf.type() != Type.FIXED_LEN_BYTE_ARRAY) {
            return fromInteger(
                    leaf.length() == Long.BYTES
                            ? plain.getAtIndex(JAVA_LONG_UNALIGNED, index)
                            : plain.getAtIndex(JAVA_INT_UNALIGNED, index));
        }
        if (leaf.scale() == null) {
            return DType.FLOAT16.load(plain, index);
        }
        byte[] bigEndian = plain.asSlice(index * leaf.length(), leaf.length()).toArray(JAVA_BYTE);
        return writer.decimal(new BigInteger(bigEndian), leaf.scale());
    }

    /** Narrow and unsigned integers, and short decimals, are stored as signed integers of 32 or 64 bits. */
    private long fromInteger(long stored) {
        Integer scale = leaf.scale();
        return scale == null ? leaf.dtype().wrap(stored) : writer.decimal(BigInteger.valueOf(stored), scale);
    }

    /** Reads values whose place in the page follows from their number. */
    private abstract static class Positioned implements Reader {
        private long next;

        abstract void read(long first, long[] into, int count);

        @Override
        public void read(long[] into, int count) {
            read(next, into, count);
            next += count;
        }
    }

    /** Whether a value's plain bytes are those of its type, so that it needs no conversion. */
    private boolean isAsStored() {
        return leaf.scale() == null && leaf.dtype().bytes() == leaf.length();
    }

    private Reader plain(MemorySegment bytes) {
        boolean asStored = isAsStored();
        return new Positioned() {
            @Override
            void read(long first, long[] into, int count) {
                if (asStored) {
                    ColumnWriter.load(leaf.dtype(), bytes, first, into, count);
                    return;
                }
                for (int i = 0; i < count; i++) {
                    into[i] = value(bytes, first + i);
                }
            }
        };
    }

    private static Reader bits(MemorySegment bytes) {
        return new Positioned() {
            @Override
            void read(long first, long[] into, int count) {
                ColumnWriter.loadBits(bytes, first, into, count);
            }
        };
    }

    private Reader byteStreams(MemorySegment bytes) {
        long values = bytes.byteSize() / leaf.length();
        return new Positioned() {
            @Override
            void read(long first, long[] into, int count) {
                TypedTable.require(first + count <= values, "a page has fewer values than it says");
                for (int i = 0; i < count; i++) {
                    for (int stream = 0; stream < oneValue.length; stream++) {
                        oneValue[stream] = bytes.get(JAVA_BYTE, stream * values + first + i);
                    }
                    into[i] = value(oneValueView, 0);
                }
            }
        };
    }

    private Reader indexed(MemorySegment bytes, MemorySegment dictionary) {
        RunLengthDecoder runs = new RunLengthDecoder(bytes.asSlice(1).asByteBuffer(), bytes.get(JAVA_BYTE, 0));
        boolean plainLongs = isAsStored() && leaf.length() == Long.BYTES;
        return (into, count) -> {
            runs.read(indices, count);
            for (int i = 0; i < count; i++) {
                into[i] = plainLongs
                        ? dictionary.getAtIndex(JAVA_LONG_UNALIGNED, indices[i])
                        : value(dictionary, indices[i]);
            }
        };
    }

    private Reader runsOfBools(MemorySegment bytes) {
        RunLengthDecoder runs = new RunLengthDecoder(Pages.afterLength(bytes).asByteBuffer(), 1);
        return (into, count) -> {
            runs.read(indices, count);
            for (int i = 0; i < count; i++) {
                into[i] = indices[i] & 1;
            }
        };
    }

    private Reader deltas(MemorySegment bytes, int entries) {
        DeltaBinaryPackingValuesReader deltas = deltas(ByteBufferInputStream.wrap(bytes.asByteBuffer()), entries);
        return (into, count) -> {
            for (int i = 0; i < count; i++) {
                into[i] = fromInteger(leaf.type() == Type.INT32 ? deltas.readInteger() : deltas.readLong());
            }
        };
    }

    /** Each value is so many bytes of the one before it, and then bytes of its own. */
    private Reader prefixed(MemorySegment bytes, int entries) {
        ByteBufferInputStream in = ByteBufferInputStream.wrap(bytes.asByteBuffer());
        DeltaBinaryPackingValuesReader kept = deltas(in, entries);
        DeltaBinaryPackingValuesReader added = deltas(in, entries);
        ByteBuffer suffixes = bytes.asSlice(in.position()).asByteBuffer();
        return (into, count) -> {
            for (int i = 0; i < count; i++) {
                int prefix = kept.readInteger();
                TypedTable.require(added.readInteger() == oneValue.length - prefix, "a value has the wrong length");
                suffixes.get(oneValue, prefix, oneValue.length - prefix);
                into[i] = value(oneValueView, 0);
            }
        };
    }

    /** The library decodes a whole run of deltas onto the heap, so the run's header is checked and counted first. */
    private DeltaBinaryPackingValuesReader deltas(ByteBufferInputStream in, int entries) {
        try {
            in.mark(0);
            ByteBuffer header = in.slice(in.available());
            in.reset();
            long block = RunLengthDecoder.readVarInt(header);
            long miniBlocks = RunLengthDecoder.readVarInt(header);
            long count = RunLengthDecoder.readVarInt(header);
            TypedTable.require(
                    block <= MAX_DELTA_BLOCK && miniBlocks > 0 && miniBlocks <= block && count <= entries,
                    "a run of deltas has a bad header");
            long bytes = (count + block) * Long.BYTES;
            pageHeap += bytes;
            deltaHeap.change(bytes);
            DeltaBinaryPackingValuesReader deltas = new DeltaBinaryPackingValuesReader();
            deltas.initFromPage(entries, in);
            return deltas;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Counts the heap of the pages of deltas that one file's cursors hold at a time. */
    static final class DeltaHeap {
        private final HostAllocator allocator;
        private long counted;
        private long used;

        DeltaHeap(HostAllocator allocator) {
            this.allocator = allocator;
        }

        /** A cursor now holds so many more bytes, or fewer. */
        synchronized void change(long bytes) {
            used += bytes;
            if (bytes > 0 && used > counted) {
                allocator.useHeap(used - counted);
                counted = used;
            }
        }
    }
}

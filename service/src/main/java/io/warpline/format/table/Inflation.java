package io.warpline.format.table;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.airlift.compress.v3.lz4.Lz4JavaDecompressor;
import io.airlift.compress.v3.snappy.SnappyJavaDecompressor;
import io.airlift.compress.v3.zstd.ZstdDecompressor;
import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.SegmentStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that a column's pages are decompressed into, one after another. Only zstd is native code, since its Java
 * decoder is much slower. Arrow links the blocks of an LZ4 frame, which only Commons Compress reads.
 */
public final class Inflation implements AutoCloseable {
    public enum Codec {
        SNAPPY,
        GZIP,
        BROTLI,
        ZSTD,
        LZ4_BLOCK,
        LZ4_FRAME,
        /** Blocks that each follow their two lengths, as Parquet's first LZ4 codec has them. */
        LZ4_PREFIXED
    }

    private static final ValueLayout.OfInt BIG_ENDIAN = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

    /** Brotli's decoder keeps a window on the heap, of a size that the stream names in its first bits. */
    private static final int BROTLI_WINDOW = 16 << 20;

    private final BodyBudget budget;
    private @Nullable MemorySegment buffer;

    public Inflation(BodyBudget budget) {
        this.budget = budget;
    }

    /** The heap that a file's decoders of this codec may fill at one time. */
    public static long heapBytes(Codec codec) {
        return (long) Tasks.THREADS * (codec == Codec.BROTLI ? BROTLI_WINDOW : 256 << 10);
    }

    /** Decompresses exactly {@code size} bytes, which stay valid until the next call. */
    public MemorySegment inflate(Codec codec, MemorySegment compressed, long size) {
        TypedTable.require(size >= 0, "a length is negative");
        budget.limits().requireBodySize(size);
        if (size == 0) {
            return compressed.asSlice(0, 0);
        }
        if (buffer == null || buffer.byteSize() < size) {
            close();
            buffer = budget.allocator().allocate(size + size / 8);
        }
        MemorySegment into = buffer.asSlice(0, size);
        try {
            TypedTable.require(decompress(codec, compressed, into) == size, "a page is not as long as it says");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return into;
    }

    private static long decompress(Codec codec, MemorySegment from, MemorySegment into) throws IOException {
        return switch (codec) {
            case SNAPPY -> new SnappyJavaDecompressor().decompress(from, into);
            case ZSTD -> ZstdDecompressor.create().decompress(from, into);
            case LZ4_BLOCK -> new Lz4JavaDecompressor().decompress(from, into);
            case LZ4_FRAME -> drain(new FramedLZ4CompressorInputStream(new SegmentStream(from), true), into);
            case LZ4_PREFIXED -> prefixedBlocks(from, into);
            case BROTLI -> drain(new BrotliInputStream(new SegmentStream(from)), into);
            case GZIP -> drain(new GZIPInputStream(new SegmentStream(from), BinaryInput.BLOCK), into);
        };
    }

    /** Some writers put one plain block under this codec's name, which shows in lengths that do not add up. */
    private static long prefixedBlocks(MemorySegment from, MemorySegment into) {
        Lz4JavaDecompressor lz4 = new Lz4JavaDecompressor();
        long end = 0;
        while (end + Long.BYTES <= from.byteSize()) {
            end += Long.BYTES + Integer.toUnsignedLong(from.get(BIG_ENDIAN, end + Integer.BYTES));
        }
        if (end != from.byteSize()) {
            return lz4.decompress(from, into);
        }
        long done = 0;
        for (long at = 0; at < end; ) {
            int length = from.get(BIG_ENDIAN, at + Integer.BYTES);
            done += lz4.decompress(from.asSlice(at + Long.BYTES, length), into.asSlice(done));
            at += Long.BYTES + length;
        }
        return done;
    }

    private static long drain(InputStream inflated, MemorySegment into) throws IOException {
        try (inflated) {
            byte[] block = new byte[BinaryInput.BLOCK];
            long done = 0;
            for (int count = inflated.read(block); count > 0; count = inflated.read(block)) {
                MemorySegment.copy(block, 0, into, JAVA_BYTE, done, count);
                done += count;
            }
            return done;
        }
    }

    @Override
    public void close() {
        if (buffer != null) {
            budget.allocator().release(buffer);
            buffer = null;
        }
    }
}

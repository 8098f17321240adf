package io.warpline.format.table.parquet;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.SegmentStream;
import io.warpline.format.table.Inflation;
import io.warpline.format.table.Inflation.Codec;
import io.warpline.format.table.TypedTable;
import java.lang.foreign.MemorySegment;
import java.util.zip.CRC32;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, decompressed one at a time. */
@SuppressWarnings("NullAway") // Any Thrift field may be null. TypedTable.decoding reports a missing one as damage.
final class Pages implements AutoCloseable {
    /**
     * A page of data. It is valid until the next is asked for.
     *
     * @param entries its values and its nulls, each of which has a repetition and a definition level
     */
    record Page(
            int entries,
            RunLengthDecoder repetition,
            RunLengthDecoder definition,
            Encoding encoding,
            MemorySegment values) {}

    /** The only strings in a page's header are its least and greatest values. */
    private static final int MAX_STATISTIC_BYTES = 1 << 10;

    private final @Nullable Codec codec;
    private final Leaf leaf;
    private final Inflation data;
    private final Inflation dictionaryBuffer;
    private MemorySegment rest;
    private long inflatedLeft;
    private MemorySegment dictionary = MemorySegment.NULL;

    /** @param inflatedBytes what the chunk says that its pages inflate to, which has been held to the limits */
    Pages(MemorySegment chunk, @Nullable Codec codec, long inflatedBytes, Leaf leaf, BodyBudget budget) {
        this.rest = chunk;
        this.codec = codec;
        this.inflatedLeft = inflatedBytes;
        this.leaf = leaf;
        this.data = new Inflation(budget);
        this.dictionaryBuffer = new Inflation(budget);
    }

    /** The values that the pages so far may refer to by index, in the plain encoding. */
    MemorySegment dictionary() {
        return dictionary;
    }

    /** The next page of data, or null after the last. */
    @Nullable
    Page next() {
        while (rest.byteSize() > 0) {
            PageHeader header = header();
            MemorySegment body = take(header.getCompressed_page_size());
            requireChecksum(header, body);
            int size = header.getUncompressed_page_size();
            if (header.getType() == PageType.DICTIONARY_PAGE) {
                dictionary = inflate(dictionaryBuffer, body, size);
            } else if (header.getType() == PageType.DATA_PAGE) {
                return page(header.getData_page_header(), inflate(data, body, size));
            } else if (header.getType() == PageType.DATA_PAGE_V2) {
                return page(header.getData_page_header_v2(), body, size);
            }
        }
        return null;
    }

    private PageHeader header() {
        SegmentStream in = new SegmentStream(rest);
        PageHeader header = Thrift.read(new PageHeader(), in, MAX_STATISTIC_BYTES);
        take(in.position());
        return header;
    }

    private MemorySegment take(long bytes) {
        MemorySegment taken = rest.asSlice(0, bytes);
        rest = rest.asSlice(bytes);
        return taken;
    }

    private static void requireChecksum(PageHeader header, MemorySegment body) {
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(body.asByteBuffer());
            TypedTable.require((int) crc.getValue() == header.getCrc(), "a page fails its checksum");
        }
    }

    private MemorySegment inflate(Inflation buffer, MemorySegment body, long size) {
        if (codec == null) {
            return body;
        }
        inflatedLeft -= size;
        TypedTable.require(inflatedLeft >= 0, "a column inflates to more than it says");
        return buffer.inflate(codec, body, size);
    }

    /** In the first version, each kind of level that the column has follows its length, and all is compressed. */
    private Page page(DataPageHeader header, MemorySegment body) {
        TypedTable.require(
                (!leaf.isList() || header.getRepetition_level_encoding() == Encoding.RLE)
                        && (leaf.present() == 0 || header.getDefinition_level_encoding() == Encoding.RLE),
                "its levels are in an encoding that Parquet has withdrawn");
        MemorySegment repetition = leaf.isList() ? afterLength(body) : MemorySegment.NULL;
        MemorySegment more = leaf.isList() ? body.asSlice(Integer.BYTES + repetition.byteSize()) : body;
        MemorySegment definition = leaf.present() > 0 ? afterLength(more) : MemorySegment.NULL;
        MemorySegment values = leaf.present() > 0 ? more.asSlice(Integer.BYTES + definition.byteSize()) : more;
        return page(header.getNum_values(), repetition, definition, header.getEncoding(), values);
    }

    /** In the second, the header has the levels' lengths, and only the values are compressed. */
    private Page page(DataPageHeaderV2 header, MemorySegment body, int size) {
        MemorySegment repetition = body.asSlice(0, header.getRepetition_levels_byte_length());
        MemorySegment definition = body.asSlice(repetition.byteSize(), header.getDefinition_levels_byte_length());
        long levels = repetition.byteSize() + definition.byteSize();
        boolean compressed = !header.isSetIs_compressed() || header.isIs_compressed();
        MemorySegment values = compressed ? inflate(data, body.asSlice(levels), size - levels) : body.asSlice(levels);
        return page(header.getNum_values(), repetition, definition, header.getEncoding(), values);
    }

    private Page page(
            int entries, MemorySegment repetition, MemorySegment definition, Encoding encoding, MemorySegment values) {
        TypedTable.require(entries >= 0, "a count of values is negative");
        return new Page(
                entries,
                new RunLengthDecoder(repetition.asByteBuffer(), 1),
                new RunLengthDecoder(
                        definition.asByteBuffer(), Integer.SIZE - Integer.numberOfLeadingZeros(leaf.present())),
                encoding,
                values);
    }

    /** The bytes whose length is in the first four. */
    static MemorySegment afterLength(MemorySegment bytes) {
        return bytes.asSlice(Integer.BYTES, bytes.get(JAVA_INT_UNALIGNED, 0));
    }

    @Override
    public void close() {
        data.close();
        dictionaryBuffer.close();
    }
}

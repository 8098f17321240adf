package io.warpline.format.table.parquet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.SegmentStream;
import io.warpline.format.table.ColumnWriter;
import io.warpline.format.table.Inflation;
import io.warpline.format.table.Inflation.Codec;
import io.warpline.format.table.Table;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TypedTable;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file in memory. Apache's library parses its footer and its page headers. That library's own file reader needs
 * Hadoop and decodes onto the heap, so the pages are walked here.
 */
@SuppressWarnings("NullAway") // Any Thrift field may be null. TypedTable.decoding reports a missing one as damage.
public final class ParquetFile {
    private static final String FORMAT = "Parquet";

    /** The footer's length and the magic number. */
    private static final int TAIL = 8;

    /** About how much larger the parsed footer is than its bytes. */
    private static final int FOOTER_GROWTH = 16;

    private final MemorySegment file;
    private final List<RowGroup> groups;
    private final BodyBudget budget;
    private final Set<Codec> codecs = EnumSet.noneOf(Codec.class);
    private final PageValues.DeltaHeap deltaHeap;

    private ParquetFile(MemorySegment file, List<RowGroup> groups, BodyBudget budget) {
        this.file = file;
        this.groups = groups;
        this.budget = budget;
        this.deltaHeap = new PageValues.DeltaHeap(budget.allocator());
    }

    public static Table open(MemorySegment file, TableOptions options, BodyBudget budget) {
        return TypedTable.decoding(FORMAT, () -> {
            FileMetaData footer = footer(file, budget);
            ParquetFile parquet = new ParquetFile(file, footer.getRow_groups(), budget);
            parquet.requireChunksFit();
            return new TypedTable(
                    FORMAT,
                    ParquetSchema.fields(footer.getSchema(), (name, leaf) -> parquet.new Numeric(name, leaf)),
                    parquet.groups.stream().mapToLong(RowGroup::getNum_rows).toArray(),
                    options,
                    budget);
        });
    }

    private static FileMetaData footer(MemorySegment file, BodyBudget budget) {
        long end = file.byteSize() - TAIL;
        String magic = new String(file.asSlice(end + Integer.BYTES).toArray(JAVA_BYTE), US_ASCII);
        if (magic.equals("PARE")) {
            throw encrypted();
        }
        TypedTable.require(magic.equals("PAR1"), "it has no footer");
        int length = file.get(JAVA_INT_UNALIGNED, end);
        MemorySegment bytes = file.asSlice(end - length, length);
        budget.allocator().useHeap((long) FOOTER_GROWTH * length);
        return Thrift.read(new FileMetaData(), new SegmentStream(bytes), length);
    }

    private static Problem encrypted() {
        return new Problem(Code.MALFORMED_BODY, "the Parquet file is encrypted; write it again without encryption.");
    }

    /** Chunks that shared their bytes could make a small file take any time to read. */
    private void requireChunksFit() {
        long left = file.byteSize();
        for (RowGroup group : groups) {
            for (ColumnChunk chunk : group.getColumns()) {
                long bytes = chunk.isSetMeta_data() ? chunk.getMeta_data().getTotal_compressed_size() : 0;
                TypedTable.require(bytes >= 0 && bytes <= left, "its columns are longer than it is");
                left -= bytes;
            }
        }
    }

    private static @Nullable Codec codec(ColumnMetaData chunk) {
        return switch (chunk.getCodec()) {
            case UNCOMPRESSED -> null;
            case SNAPPY -> Codec.SNAPPY;
            case GZIP -> Codec.GZIP;
            case BROTLI -> Codec.BROTLI;
            case ZSTD -> Codec.ZSTD;
            case LZ4 -> Codec.LZ4_PREFIXED;
            case LZ4_RAW -> Codec.LZ4_BLOCK;
            case LZO ->
                throw new Problem(
                        Code.MALFORMED_BODY, "the Parquet file is compressed with LZO; write it with snappy or zstd.");
        };
    }

    private final class Numeric implements TypedTable.Numeric {
        private final String name;
        private final Leaf leaf;

        Numeric(String name, Leaf leaf) {
            this.name = name;
            this.leaf = leaf;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public DType dtype() {
            return leaf.dtype();
        }

        @Override
        public boolean isList() {
            return leaf.isList();
        }

        @Override
        public void countInflation() {
            for (int group = 0; group < groups.size(); group++) {
                ColumnMetaData chunk = chunk(group);
                TypedTable.require(chunk.getTotal_uncompressed_size() >= 0, "a length is negative");
                budget.spendInflation(chunk.getTotal_uncompressed_size());
                Codec codec = codec(chunk);
                if (codec != null && codecs.add(codec)) {
                    budget.allocator().useHeap(Inflation.heapBytes(codec));
                }
            }
        }

        @Override
        public int width() {
            for (int group = 0; isList() && group < groups.size(); group++) {
                try (Pages pages = pages(group)) {
                    int length = ChunkCursor.firstListLength(
                            pages, leaf, groups.get(group).getNum_rows(), budget.limits());
                    if (length >= 0) {
                        return length;
                    }
                }
            }
            return isList() ? 0 : 1;
        }

        @Override
        public TypedTable.Cursor open(int group, ColumnWriter into) {
            return new ChunkCursor(
                    pages(group), leaf, groups.get(group).getNum_rows(), into, new PageValues(leaf, into, deltaHeap));
        }

        private ColumnMetaData chunk(int group) {
            ColumnChunk chunk = groups.get(group).getColumns().get(leaf.index());
            if (chunk.isSetCrypto_metadata()) {
                throw encrypted();
            }
            if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
                throw new Problem(
                        Code.MALFORMED_BODY,
                        "the Parquet file is the summary of a data set, and holds no rows; send the files of its parts.");
            }
            TypedTable.require(chunk.getMeta_data().getType() == leaf.type(), "a column is not of its schema's type");
            return chunk.getMeta_data();
        }

        private Pages pages(int group) {
            ColumnMetaData chunk = chunk(group);
            long dictionary = chunk.getDictionary_page_offset();
            long data = chunk.getData_page_offset();
            long start = dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data;
            return new Pages(
                    file.asSlice(start, chunk.getTotal_compressed_size()),
                    codec(chunk),
                    chunk.getTotal_uncompressed_size(),
                    leaf,
                    budget);
        }
    }
}

package io.warpline.format.table.arrow;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.Table;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TypedTable;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow IPC file, which is also Feather's second version, or an IPC stream. Apache's library parses the messages. The
 * buffers that they describe are plain arrays, which are read where they lie.
 */
public final class ArrowFile {
    private static final String FORMAT = "Arrow";
    private static final MemorySegment MAGIC = MemorySegment.ofArray("ARROW1".getBytes(US_ASCII));
    private static final int CONTINUATION = -1;
    private static final int NODE_BYTES = 16;

    /** The approximate heap size of a record batch's entry in the list of them. */
    private static final int BATCH_BYTES = 256;

    /** A record batch's description, and the bytes that its buffers lie in. */
    record Batch(RecordBatch header, MemorySegment body) {}

    /** One message, and the position after it. */
    private record Framed(Message message, MemorySegment body, long end) {}

    private final MemorySegment file;
    private final BodyBudget budget;
    private final List<Batch> batches = new ArrayList<>();

    private ArrowFile(MemorySegment file, BodyBudget budget) {
        this.file = file;
        this.budget = budget;
    }

    public static Table open(MemorySegment file, TableOptions options, BodyBudget budget) {
        return TypedTable.decoding(FORMAT, () -> {
            ArrowFile arrow = new ArrowFile(file, budget);
            Schema schema = arrow.hasMagicAt(0) ? arrow.readFile() : arrow.readStream();
            if (schema.endianness() != Endianness.Little) {
                throw new Problem(Code.MALFORMED_BODY, "the Arrow file is big-endian; write it as little-endian.");
            }
            return new TypedTable(
                    FORMAT,
                    new ArrowSchema(arrow.batches, budget).fields(schema),
                    arrow.batches.stream()
                            .mapToLong(batch -> batch.header.length())
                            .toArray(),
                    options,
                    budget);
        });
    }

    private boolean hasMagicAt(long position) {
        return file.asSlice(position, MAGIC.byteSize()).mismatch(MAGIC) < 0;
    }

    private Schema readFile() {
        long magic = file.byteSize() - MAGIC.byteSize();
        TypedTable.require(hasMagicAt(magic), "it has no footer");
        long end = magic - Integer.BYTES;
        int length = file.get(JAVA_INT_UNALIGNED, end);
        Footer footer = Footer.getRootAsFooter(flatBuffer(end - length, length));
        long free = 0;
        for (int i = 0; i < footer.recordBatchesLength(); i++) {
            Block block = footer.recordBatches(i);
            Framed framed = messageAt(block.offset());
            if (framed == null || block.offset() < free) {
                throw TypedTable.damaged("its record batches are out of order");
            }
            addBatch(framed);
            free = framed.end;
        }
        return footer.schema();
    }

    private Schema readStream() {
        Framed framed = messageAt(0);
        if (framed == null || framed.message.headerType() != MessageHeader.Schema) {
            throw TypedTable.damaged("it does not begin with a schema");
        }
        Schema schema = (Schema) framed.message.header(new Schema());
        long position = framed.end;
        for (framed = messageAt(position); framed != null; framed = messageAt(position)) {
            if (framed.message.headerType() != MessageHeader.DictionaryBatch) {
                addBatch(framed);
            }
            position = framed.end;
        }
        TypedTable.require(file.byteSize() - position <= Long.BYTES, "more bytes follow the end of the stream");
        return schema;
    }

    /** Null at a stream's end. Writers before Arrow 0.15 put no continuation marker before the length. */
    private @Nullable Framed messageAt(long position) {
        if (position == file.byteSize()) {
            return null;
        }
        long at = file.get(JAVA_INT_UNALIGNED, position) == CONTINUATION ? position + Integer.BYTES : position;
        int length = file.get(JAVA_INT_UNALIGNED, at);
        if (length == 0) {
            return null;
        }
        Message message = Message.getRootAsMessage(flatBuffer(at + Integer.BYTES, length));
        long start = at + Integer.BYTES + length;
        return new Framed(message, file.asSlice(start, message.bodyLength()), start + message.bodyLength());
    }

    private ByteBuffer flatBuffer(long position, int length) {
        return file.asSlice(position, length).asByteBuffer();
    }

    private void addBatch(Framed framed) {
        TypedTable.require(framed.message.headerType() == MessageHeader.RecordBatch, "it holds no record batch");
        RecordBatch header = (RecordBatch) framed.message.header(new RecordBatch());
        // Work is done for each node, so a batch must really have those that it claims.
        TypedTable.require(
                header.nodesLength() <= header.getByteBuffer().capacity() / NODE_BYTES,
                "a record batch lacks a column");
        budget.allocator().useHeap(BATCH_BYTES);
        batches.add(new Batch(header, framed.body));
    }
}

package io.warpline.onnx.file;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.function.LongConsumer;

/** Walks the fields of nested protobuf messages. What it keeps is counted, and what it skips is not read at all. */
final class Wire {
    @FunctionalInterface
    interface Action {
        void run() throws IOException;
    }

    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MAX_TEXT_BYTES = 1 << 16;
    private static final int MAX_DEPTH = 64;

    /** The approximate heap that a message or a string takes once it is parsed, beside its characters. */
    private static final int ENTRY_BYTES = 160;

    /** A run of bytes that is no longer than this is copied as it goes by, which saves a second read of storage. */
    private static final int COPIED_BYTES = Weight.SMALL * Long.BYTES;

    private final Bytes file;
    private final CodedInputStream in;
    private final HostAllocator memory;
    private int tag;
    private int depth;

    Wire(Bytes file, HostAllocator memory) throws IOException {
        this.file = file;
        this.memory = memory;
        in = CodedInputStream.newInstance(new SkippingStream(), BUFFER_BYTES);
        in.pushLimit(Math.toIntExact(file.size()));
    }

    /** Moves to the next field of the current message, which the caller must then read or skip. */
    boolean next() throws IOException {
        tag = in.readTag();
        return tag != 0;
    }

    int field() {
        return WireFormat.getTagFieldNumber(tag);
    }

    boolean isDelimited() {
        return WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
    }

    private void expect(int wireType) throws IOException {
        if (WireFormat.getTagWireType(tag) != wireType) {
            throw new InvalidProtocolBufferException("a field has the wrong wire type");
        }
    }

    /** Runs {@code readField} for each field of the message that the current field holds. */
    void message(Action readField) throws IOException {
        if (++depth > MAX_DEPTH) {
            throw ModelFile.invalid("its graphs are nested too deeply");
        }
        memory.useHeap(ENTRY_BYTES);
        int outer = in.pushLimit(length());
        while (next()) {
            readField.run();
        }
        in.popLimit(outer);
        depth--;
    }

    private int length() throws IOException {
        expect(WireFormat.WIRETYPE_LENGTH_DELIMITED);
        long length = in.readRawVarint64();
        if (length < 0 || length > in.getBytesUntilLimit()) {
            throw new InvalidProtocolBufferException("a field runs past the end of its message");
        }
        return (int) length;
    }

    void skip() throws IOException {
        if (isDelimited()) {
            in.skipRawBytes(length());
        } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP || !in.skipField(tag)) {
            throw new InvalidProtocolBufferException("ONNX has no groups");
        }
    }

    long integer() throws IOException {
        expect(WireFormat.WIRETYPE_VARINT);
        return in.readInt64();
    }

    float real() throws IOException {
        expect(WireFormat.WIRETYPE_FIXED32);
        return in.readFloat();
    }

    String text() throws IOException {
        int length = length();
        if (length > MAX_TEXT_BYTES) {
            throw ModelFile.invalid("it has a name of more than " + MAX_TEXT_BYTES + " bytes");
        }
        memory.useHeap(ENTRY_BYTES + (long) Character.BYTES * length);
        return new String(in.readRawBytes(length), StandardCharsets.UTF_8);
    }

    Bytes bytes() throws IOException {
        int length = length();
        if (length <= COPIED_BYTES) {
            memory.useHeap(length);
            return Bytes.of(MemorySegment.ofArray(in.readRawBytes(length)));
        }
        Bytes range = file.slice(in.getTotalBytesRead(), length);
        in.skipRawBytes(length);
        return range;
    }

    /** Adds the bits of a repeated field's numbers, which may be packed or come one at a time. */
    void numbers(int wireType, LongConsumer numbers) throws IOException {
        if (!isDelimited()) {
            expect(wireType);
            number(wireType, numbers);
            return;
        }
        int outer = in.pushLimit(length());
        while (!in.isAtEnd()) {
            number(wireType, numbers);
        }
        in.popLimit(outer);
    }

    private void number(int wireType, LongConsumer numbers) throws IOException {
        memory.useHeap(3 * Long.BYTES); // It is held in a growing list, and then in an array.
        numbers.accept(
                switch (wireType) {
                    case WireFormat.WIRETYPE_FIXED32 -> in.readRawLittleEndian32();
                    case WireFormat.WIRETYPE_FIXED64 -> in.readRawLittleEndian64();
                    default -> in.readRawVarint64();
                });
    }

    private final class SkippingStream extends InputStream {
        private long position;

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            int count = (int) Math.min(length, file.size() - position);
            if (count == 0) {
                return length == 0 ? 0 : -1;
            }
            file.copyTo(position, MemorySegment.ofArray(into).asSlice(offset, count));
            position += count;
            return count;
        }

        @Override
        public long skip(long length) {
            long count = Math.min(length, file.size() - position);
            position += count;
            return count;
        }
    }
}

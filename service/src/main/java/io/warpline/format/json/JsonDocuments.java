package io.warpline.format.json;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Limits;
import io.warpline.format.io.SegmentStream;
import io.warpline.format.value.BareList;
import io.warpline.format.value.NumberValue;
import io.warpline.format.value.Numeral;
import io.warpline.format.value.ResidentLists;
import io.warpline.format.value.Tape;
import io.warpline.format.value.Value;
import io.warpline.tensor.BareComplex;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.Shape;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;

/** Writes and reads the JSON that the service saves, such as a queued job. It can be large, so it is off the heap. */
public final class JsonDocuments {
    /** Release 0.1.0 added the point only to numbers of up to 15 digits. */
    private static final Pattern WHOLE = Pattern.compile("^(-?\\d{1,15})\\.0$");

    private JsonDocuments() {}

    /** The UTF-8 of what {@code document} writes. It is called twice: to measure, and to fill. */
    public static MemorySegment write(Consumer<JsonGenerator> document, HostAllocator allocator) {
        MemorySegment text = allocator.allocate(write(document, new Output(null)));
        write(document, new Output(text));
        return text;
    }

    private static long write(Consumer<JsonGenerator> document, Output out) {
        try (JsonGenerator json = Json.generator(out)) {
            document.accept(json);
        }
        return out.size;
    }

    /** Reads a document with no limit on its size. The value lasts as long as the allocator's memory. */
    public static Value read(MemorySegment text, HostAllocator allocator) {
        return read(text, new JsonReader(new BodyBudget(Limits.NONE, allocator)));
    }

    /** As {@link #read(MemorySegment, HostAllocator)}, for a document whose bare lists devices may keep. */
    public static Value read(MemorySegment text, HostAllocator allocator, ResidentLists lists) {
        JsonReader reader = new JsonReader(new BodyBudget(Limits.NONE, allocator));
        reader.tape().setResidentLists(lists);
        return read(text, reader);
    }

    private static Value read(MemorySegment text, JsonReader reader) {
        return Uncheck.get(() -> reader.read(new SegmentStream(text)));
    }

    /**
     * Migrates a document that release 0.1.0 wrote. That release kept the integer in {@code ?b=2} as {@code 2.0}, which
     * is now a float, so whole numbers lose their point again.
     */
    public static MemorySegment withWholeNumbersAsIntegers(MemorySegment text, HostAllocator allocator) {
        return write(
                json -> {
                    try (JsonParser parser = Json.parser(Json.FACTORY, new SegmentStream(text))) {
                        while (parser.nextToken() != null) {
                            if (parser.currentToken().isNumeric()) {
                                json.writeNumber(
                                        WHOLE.matcher(parser.getString()).replaceFirst("$1"));
                            } else {
                                json.copyCurrentEvent(parser);
                            }
                        }
                    }
                },
                allocator);
    }

    /** Writes bare values so that, read again, they become the same elements in every type. */
    public static void writeBare(BareValues values, JsonGenerator json) {
        switch (values) {
            case NumberValue(Numeral numeral) -> json.writeRawValue(numeral.toJson());
            case BareComplex(BareValues real, BareValues imag) -> {
                writeBare(real, json.writeStartObject().writeName("real"));
                writeBare(imag, json.writeName("imag"));
                json.writeEndObject();
            }
            case BareList list -> writeAxis(list.shape(), 0, list.cursor(), json);
            default -> throw new IllegalArgumentException(values.getClass() + " was not read from a request");
        }
    }

    private static void writeAxis(Shape shape, int axis, Tape.Cursor cursor, JsonGenerator json) {
        if (axis == shape.rank()) {
            json.writeRawValue(cursor.nextNumeral().toJson());
            return;
        }
        json.writeStartArray();
        for (long i = shape.extent(axis); i > 0; i--) {
            writeAxis(shape, axis + 1, cursor, json);
        }
        json.writeEndArray();
    }

    /** Counts the bytes written, and copies them into a segment if it was given one. */
    private static final class Output extends OutputStream {
        private final @Nullable MemorySegment into;
        private long size;

        Output(@Nullable MemorySegment into) {
            this.into = into;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            if (into != null) {
                MemorySegment.copy(bytes, offset, into, JAVA_BYTE, size, length);
            }
            size += length;
        }
    }
}

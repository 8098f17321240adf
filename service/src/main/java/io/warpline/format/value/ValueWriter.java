package io.warpline.format.value;

import java.nio.charset.StandardCharsets;
import tools.jackson.core.JsonGenerator;

/** Writes what a client sent as standard JSON, which reads back as the same value. */
public final class ValueWriter {
    private static final int STRING_STEP = 1 << 12;

    private ValueWriter() {}

    /** Writes a JSON value, or the text of a parameter or a part. */
    public static void write(Value value, JsonGenerator json) {
        switch (value) {
            case NullValue _ -> json.writeNull();
            case NumberValue(Numeral numeral) -> json.writeRawValue(numeral.toJson());
            case StringValue(String text) -> json.writeString(text);
            case TextValue text -> writeText(text, json);
            case LongString string ->
                string.verbatim().ifPresentOrElse(json::writeString, () -> writeBase64(string, json));
            case JsonArrayValue array -> writeList(array.tape().readFrom(array.start()), json);
            default -> {
                json.writeStartObject();
                value.fields().forEach((name, member) -> write(member, json.writeName(name)));
                json.writeEndObject();
            }
        }
    }

    private static void writeText(TextValue text, JsonGenerator json) {
        Numeral numeral = TextValue.numeral(text.text());
        if (numeral != null) {
            json.writeRawValue(numeral.toJson());
        } else if (text.text().contains(",")) {
            json.writeStartArray();
            text.items().forEach(item -> write(item, json));
            json.writeEndArray();
        } else {
            json.writeString(text.text());
        }
    }

    private static void writeBase64(LongString text, JsonGenerator json) {
        json.writeRawValue("\"");
        for (long done = 0; done < text.length(); done += STRING_STEP) {
            byte[] step = text.spool().read(text.start() + done, (int) Math.min(STRING_STEP, text.length() - done));
            json.writeRaw(new String(step, StandardCharsets.US_ASCII));
        }
        json.writeRaw('"');
    }

    /** Copies the tape's tokens, so that a list of any length takes no heap. */
    private static void writeList(Tape.Cursor cursor, JsonGenerator json) {
        int depth = 0;
        do {
            switch (cursor.next()) {
                case OPEN -> {
                    json.writeStartArray();
                    depth++;
                }
                case CLOSE -> {
                    json.writeEndArray();
                    depth--;
                }
                case NUMBER -> write(cursor.itemAsWritten(), json);
                case NULL -> json.writeNull();
                case OTHER -> write(cursor.other(), json);
            }
        } while (depth > 0);
    }
}

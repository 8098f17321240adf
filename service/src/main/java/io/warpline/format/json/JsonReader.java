package io.warpline.format.json;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.MeteredStream;
import io.warpline.format.value.JsonArrayValue;
import io.warpline.format.value.JsonObjectValue;
import io.warpline.format.value.JsonliteNumber;
import io.warpline.format.value.NullValue;
import io.warpline.format.value.NumberValue;
import io.warpline.format.value.Numeral;
import io.warpline.format.value.StringValue;
import io.warpline.format.value.Tape;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;

/** Turns one request's JSON documents into values, each in a single pass. */
public final class JsonReader {
    private static final int LONG_DIGITS = 18;

    private final BodyBudget budget;
    private final Tape tape;
    private final StringSink strings;

    public JsonReader(BodyBudget budget) {
        this.budget = budget;
        this.tape = new Tape(budget);
        this.strings = new StringSink(budget.allocator());
    }

    public Tape tape() {
        return tape;
    }

    public Value read(InputStream in) throws IOException {
        InputStream json = new DigitRunLimit(new MeteredStream(in, budget::spendJson), budget.allocator());
        try (JsonParser parser = Json.parser(Json.FACTORY, json)) {
            return document(parser);
        } catch (JacksonException e) {
            throw Json.problemOrRethrow("the JSON", e);
        }
    }

    public Value read(String json) {
        try (JsonParser parser = Json.FACTORY.createParser(ObjectReadContext.empty(), json)) {
            return document(parser);
        } catch (JacksonException e) {
            throw Json.problem("the JSON", e);
        }
    }

    private Value document(JsonParser parser) {
        if (parser.nextToken() == null) {
            throw new Problem(Code.MALFORMED_BODY, "the JSON is empty; give an object or a list.");
        }
        Value value = value(parser);
        if (parser.nextToken() != null) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "text follows the JSON%s; send one document.".formatted(Json.at(parser.currentTokenLocation())));
        }
        return value;
    }

    private Value value(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser);
            case START_ARRAY -> {
                long start = tape.size();
                list(parser);
                yield new JsonArrayValue(tape, start);
            }
            case VALUE_STRING -> kept(string(parser));
            case VALUE_NULL -> NullValue.INSTANCE;
            default -> new NumberValue(numeral(parser));
        };
    }

    private Value object(JsonParser parser) {
        budget.spendEntry("");
        SequencedMap<String, Value> fields = new LinkedHashMap<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            budget.spendEntry(name);
            if (fields.containsKey(name)) {
                throw Problem.invalid(
                        name,
                        "%s is given a second time%s; give it once."
                                .formatted(Problem.quote(name), Json.at(parser.currentTokenLocation())));
            }
            parser.nextToken();
            fields.put(name, value(parser));
        }
        return new JsonObjectValue(fields, budget);
    }

    private void list(JsonParser parser) {
        tape.open();
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            switch (token) {
                case START_ARRAY -> list(parser);
                case START_OBJECT -> tape.endOther(tape.beginOther(), object(parser));
                case VALUE_STRING -> addString(string(parser));
                case VALUE_NULL -> tape.addNull();
                default -> tape.add(numeral(parser));
            }
        }
        tape.close();
    }

    private void addString(Value string) {
        if (string instanceof StringValue text) {
            Numeral numeral = text.nonFinite();
            if (numeral != null) {
                tape.addQuoted(text.text(), numeral);
                return;
            }
            JsonliteNumber word = JsonliteNumber.spelled(text.text());
            if (word != null) {
                tape.add(word);
                return;
            }
        }
        tape.endOther(tape.beginOther(), kept(string));
    }

    private Value string(JsonParser parser) {
        parser.readString(strings);
        return strings.take();
    }

    private Value kept(Value string) {
        budget.spendEntry(string instanceof StringValue word ? word.text() : "");
        return string;
    }

    private static Numeral numeral(JsonParser parser) {
        JsonToken token = parser.currentToken();
        if (token.isBoolean()) {
            return token == JsonToken.VALUE_TRUE ? Numeral.TRUE : Numeral.FALSE;
        }
        char[] text = parser.getStringCharacters();
        int offset = parser.getStringOffset();
        int length = parser.getStringLength();
        boolean digits = token == JsonToken.VALUE_NUMBER_INT;
        // -0 is a float's negative zero, as Go and Rust write it.
        if (digits && length <= LONG_DIGITS && !(text[offset] == '-' && text[offset + 1] == '0')) {
            return Numeral.of(parser.getLongValue());
        }
        boolean word = text[offset + length - 1] > '9';
        return word ? Numeral.nonFinite(parser.getDoubleValue()) : Numeral.parse(text, offset, length, digits);
    }
}

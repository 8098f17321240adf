package io.warpline.format.binary;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.json.Json;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonFactory;

/** Reads a safetensors header as a stream, since its metadata may take many megabytes. */
final class SafetensorsHeader {
    /** A member and its bytes. It has no {@code type} if its {@code dtype} is not supported. */
    record Entry(String name, String dtype, @Nullable TensorType type, long begin, long end) {}

    /** The format's own limit. */
    static final long MAX_LENGTH = 100_000_000;

    private static final long MAX_OFFSET = 1L << 60;
    private static final Map<String, DType> TYPES =
            Arrays.stream(DType.values()).collect(Collectors.toUnmodifiableMap(Safetensors::code, type -> type));

    /** Skipped strings are not gathered, so this bounds the heap and not the metadata. */
    private static final JsonFactory FACTORY = Json.FACTORY
            .rebuild()
            .streamReadConstraints(Json.FACTORY
                    .streamReadConstraints()
                    .rebuild()
                    .maxStringLength(2048)
                    .build())
            .build();

    private SafetensorsHeader() {}

    static List<Entry> read(BinaryInput in, BodyBudget budget) throws IOException {
        long length = in.take(Long.BYTES, "the safetensors header's length").getLong();
        if (length < 2 || length > MAX_LENGTH) {
            throw malformed("takes %s bytes, and the format allows 2 to %d"
                    .formatted(Long.toUnsignedString(length), MAX_LENGTH));
        }
        in.expect(length, "the safetensors header", budget);
        InputStream text = in.next(length, "the safetensors header");
        try (JsonParser parser = Json.parser(FACTORY, text)) {
            return entries(parser, budget);
        } catch (JacksonException e) {
            throw Json.problemOrRethrow("the safetensors header", e);
        }
    }

    private static List<Entry> entries(JsonParser parser, BodyBudget budget) {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw malformed("is not a JSON object");
        }
        List<Entry> entries = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            budget.spendEntry(name);
            if (!names.add(name)) {
                throw malformed("names " + Problem.quote(name) + " twice");
            }
            parser.nextToken();
            if (name.equals(Safetensors.METADATA)) {
                skip(parser, budget);
            } else {
                entries.add(entry(name, parser, budget));
            }
        }
        if (parser.nextToken() != null) {
            throw malformed("has text after its object");
        }
        return entries;
    }

    private static Entry entry(String name, JsonParser parser, BodyBudget budget) {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw incomplete(name);
        }
        String dtype = null;
        List<Long> shape = null;
        List<Long> offsets = List.of();
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            JsonToken token = parser.nextToken();
            switch (key) {
                case "dtype" -> dtype = token == JsonToken.VALUE_STRING ? parser.getString() : null;
                case "shape" -> shape = counts(parser, budget.limits()::requireRank, name);
                case "data_offsets" ->
                    offsets = counts(
                            parser,
                            count -> {
                                if (count > 2) {
                                    throw incomplete(name);
                                }
                            },
                            name);
                default -> budget.spendEntry(key);
            }
            skip(parser, budget);
        }
        if (dtype == null || shape == null || offsets.size() != 2 || offsets.get(0) > offsets.get(1)) {
            throw incomplete(name);
        }
        budget.spendEntry(dtype);
        DType known = TYPES.get(dtype);
        TensorType type = known == null ? null : new TensorType(known, Shape.of(shape));
        long bytes = offsets.get(1) - offsets.get(0);
        if (type != null && type.bytes() != bytes) {
            throw malformed(
                    "gives %s %d bytes, but %s takes %d".formatted(Problem.quote(name), bytes, type, type.bytes()));
        }
        return new Entry(name, dtype, type, offsets.get(0), offsets.get(1));
    }

    private static List<Long> counts(JsonParser parser, IntConsumer checkLength, String name) {
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            throw incomplete(name);
        }
        List<Long> counts = new ArrayList<>();
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            if (token != JsonToken.VALUE_NUMBER_INT
                    || parser.getLongValue() < 0
                    || parser.getLongValue() > MAX_OFFSET) {
                throw incomplete(name);
            }
            counts.add(parser.getLongValue());
            checkLength.accept(counts.size());
        }
        return counts;
    }

    /** Skips a value. Its field names count against the budget, because the parser keeps each name that it has seen. */
    private static void skip(JsonParser parser, BodyBudget budget) {
        for (int depth = parser.currentToken().isStructStart() ? 1 : 0; depth > 0; ) {
            JsonToken token = parser.nextToken();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (token == JsonToken.PROPERTY_NAME) {
                budget.spendEntry(parser.currentName());
            }
        }
    }

    private static Problem incomplete(String name) {
        return malformed("needs a dtype, a shape and two rising data_offsets for " + Problem.quote(name));
    }

    private static Problem malformed(String fault) {
        return new Problem(
                Code.MALFORMED_BODY, "the safetensors header " + fault + "; send a file as its library writes it.");
    }
}

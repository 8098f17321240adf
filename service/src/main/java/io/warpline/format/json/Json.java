package io.warpline.format.json;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Limits;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.TaggedIOException;
import org.apache.commons.io.input.TaggedInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Jackson's settings for the JSON that the service reads and writes, and the messages for malformed JSON. */
public final class Json {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_NAME = 1024;
    /** The exact decimal form of a double has up to 1,077 characters. */
    private static final int MAX_NUMBER = 1100;

    private static final String TRAILING_COMMA = "a comma can't come last in a list or an object";
    private static final String LOST_QUOTES =
            "names and strings need plain double quotes. A Windows shell removes those from an argument, so put the JSON in a file, as in curl --data-binary @body.json";

    /**
     * Our advice for common mistakes. Jackson has no error codes, so each is known by a phrase of its message, and the
     * first match wins. Any other message reaches the client as Jackson wrote it.
     */
    private static final List<Map.Entry<String, String>> ADVICE = List.of(
            Map.entry("end-of-input", "it is truncated; close every string, list and object"),
            Map.entry("(code 93)): expected a value", TRAILING_COMMA),
            Map.entry("(code 125)): was expecting double-quote", TRAILING_COMMA),
            Map.entry("was expecting double-quote", LOST_QUOTES),
            Map.entry("(code 39)): expected", LOST_QUOTES),
            Map.entry("(non-standard) comment", "JSON has no comments"),
            Map.entry("Illegal character", "a control character can't stand outside a string"),
            Map.entry("close marker", "this bracket does not match the last one that was opened"),
            Map.entry(
                    "Unrecognized token", "the words without quotes are true, false, null, NaN, Infinity, -Infinity"));

    public static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                    JsonReadFeature.ALLOW_LEADING_PLUS_SIGN_FOR_NUMBERS,
                    JsonReadFeature.ALLOW_LEADING_DECIMAL_POINT_FOR_NUMBERS,
                    JsonReadFeature.ALLOW_TRAILING_DECIMAL_POINT_FOR_NUMBERS)
            .disable(TokenStreamFactory.Feature.INTERN_PROPERTY_NAMES)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(
                    StreamWriteFeature.AUTO_CLOSE_TARGET,
                    StreamWriteFeature.AUTO_CLOSE_CONTENT,
                    StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNameLength(MAX_NAME)
                    .maxNumberLength(MAX_NUMBER)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private Json() {}

    /** Reads a document under the default limits. The value lasts as long as the allocator's memory. */
    public static Value read(String json, HostAllocator allocator) {
        return new JsonReader(new BodyBudget(Limits.DEFAULT, allocator)).read(json);
    }

    /** A generator that neither flushes nor closes {@code out}. */
    public static JsonGenerator generator(OutputStream out) {
        return FACTORY.createGenerator(ObjectWriteContext.empty(), out);
    }

    /** Creates a parser. It tags the failures of the stream, since Jackson throws an IOException for bad text too. */
    public static JsonParser parser(JsonFactory factory, InputStream source) {
        return factory.createParser(ObjectReadContext.empty(), new TaggedInputStream(source));
    }

    /** Returns the problem with the text, or rethrows the failure of the stream that was being parsed. */
    public static Problem problemOrRethrow(String what, JacksonException failure) throws IOException {
        if (failure.getCause() instanceof TaggedIOException tagged) {
            throw tagged.getCause();
        }
        return problem(what, failure);
    }

    static Problem problem(String what, JacksonException failure) {
        if (failure instanceof StreamConstraintsException) {
            return new Problem(
                    Code.TOO_LARGE,
                    "%s is past a limit: a nesting depth of %d, a name's length of %d, or a number's length of %d digits."
                            .formatted(what, MAX_DEPTH, MAX_NAME, MAX_NUMBER));
        }
        String message = String.valueOf(failure.getOriginalMessage());
        String cause = ADVICE.stream()
                .filter(advice -> message.contains(advice.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseGet(() -> Problem.printable(message));
        return new Problem(
                Code.MALFORMED_BODY, "%s is malformed%s: %s.".formatted(what, at(failure.getLocation()), cause));
    }

    static String at(@Nullable TokenStreamLocation location) {
        return location == null ? "" : " at line %d, column %d".formatted(location.getLineNr(), location.getColumnNr());
    }
}

package io.warpline.format.json;

import io.warpline.format.io.BlockStream;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Limits;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Pattern;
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

/** The dialect of JSON that the service reads and writes. */
public final class Json {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_NAME = 1024;
    /** The exact decimal form of a double has up to 1,077 characters. */
    private static final int MAX_NUMBER = 1100;

    /** What Jackson's messages say of its own settings and of the source, which no client can use. */
    private static final Pattern JARGON = Pattern.compile(
            ", from `[^`]*`| \\((for \\w+ starting at|consider enabling) .*| ?\\([^()]*(`|Feature|\\[Source)[^()]*\\)|:? enable `.*");

    private static final String TRAILING_COMMA =
            "(\\(code (?:93|125)\\)\\): )(?:expected a value|was expecting double-quote to start property name)$";

    /** What Jackson says of a name with no quotes, and of a single quote where a name or a value is due. */
    private static final Pattern LOST_QUOTES = Pattern.compile("was expecting double-quote|\\(code 39\\)\\): expected");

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

    /** Jackson throws an {@code IOException} for bad text too, so those of the stream are marked as they pass. */
    private static final class SourceFailure extends IOException {
        private static final long serialVersionUID = 1;

        private final IOException failure;

        SourceFailure(IOException failure) {
            super(failure);
            this.failure = failure;
        }
    }

    /** A parser whose failures {@link #problemOrRethrow} can tell apart. */
    public static JsonParser parser(JsonFactory factory, InputStream source) {
        return factory.createParser(ObjectReadContext.empty(), new BlockStream() {
            @Override
            protected int readBlock(byte[] buffer, int offset, int length) throws SourceFailure {
                try {
                    return source.read(buffer, offset, length);
                } catch (IOException failure) {
                    throw new SourceFailure(failure);
                }
            }
        });
    }

    /** As {@link #problem}, unless it was the stream that failed. */
    public static Problem problemOrRethrow(String what, JacksonException failure) throws IOException {
        if (failure.getCause() instanceof SourceFailure cause) {
            throw cause.failure;
        }
        return problem(what, failure);
    }

    static Problem problem(String what, JacksonException failure) {
        String cause = JARGON.matcher(String.valueOf(failure.getOriginalMessage()))
                .replaceAll("")
                .replace("maybe a (non-standard) comment?", "JSON has no comments")
                .replace("'NaN'/'+INF'/'-INF'", "NaN, Infinity, -Infinity")
                .replaceAll(TRAILING_COMMA, "$1a comma can't come last in a list or an object")
                .replaceAll("[\\p{Cc}\\p{Cs}]", "?");
        if (failure instanceof StreamConstraintsException) {
            return new Problem(Code.TOO_LARGE, "%s is past a limit: %s.".formatted(what, cause));
        }
        if (cause.startsWith("Unexpected end-of-input")) {
            return new Problem(
                    Code.MALFORMED_BODY,
                    "%s is truncated%s; close every string, list and object."
                            .formatted(what, at(failure.getLocation())));
        }
        if (LOST_QUOTES.matcher(cause).find()) {
            return new Problem(
                    Code.MALFORMED_BODY,
                    "%s is malformed%s: names and strings need plain double quotes. A Windows shell removes those from an argument, so put the JSON in a file, as in curl --data-binary @body.json."
                            .formatted(what, at(failure.getLocation())));
        }
        return new Problem(
                Code.MALFORMED_BODY, "%s is malformed%s: %s.".formatted(what, at(failure.getLocation()), cause));
    }

    static String at(@Nullable TokenStreamLocation location) {
        return location == null ? "" : " at line %d, column %d".formatted(location.getLineNr(), location.getColumnNr());
    }
}

package io.warpline.web.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.executor.Peer;
import io.warpline.format.Decoder;
import io.warpline.format.Payload;
import io.warpline.format.binary.TensorStream;
import io.warpline.format.io.Limits;
import io.warpline.format.value.Value;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.springframework.http.HttpHeaders;

/**
 * One request's query and body, decoded into memory that the caller owns. A route with a body must use this and not
 * the servlet's parameters: asking for one of those consumes a body that came with curl's default type.
 */
public final class RequestDecoder {
    /** Reads a body that has been inflated. Its length is negative if it is not known. */
    @FunctionalInterface
    public interface BodyReader<T> {
        T read(Decoder decoder, InputStream body, long length) throws IOException;
    }

    /** No value has a space in a number, so this is the plus of an exponent that nobody escaped. */
    private static final Pattern EXPONENT_PLUS = Pattern.compile("(?<=[\\d.][eE])\\+(?=\\d)");

    private final HttpServletRequest request;
    private final Limits limits;
    private final Decoder decoder;

    public RequestDecoder(HttpServletRequest request, Limits limits, HostAllocator memory) {
        this.request = request;
        this.limits = limits;
        this.decoder = new Decoder(limits, memory);
    }

    /** The Accept header, which is empty if there is none. */
    public String accept() {
        return String.join(",", Collections.list(request.getHeaders(HttpHeaders.ACCEPT)));
    }

    /** The query's parameters. One with no value, as in {@code ?dryRun}, is true. */
    public NamedValues query() {
        NamedValues values = new NamedValues();
        for (String pair :
                Objects.requireNonNullElse(request.getQueryString(), "").split("&", -1)) {
            if (!pair.isEmpty()) {
                int equals = pair.indexOf('=');
                String name = unescape(equals < 0 ? pair : pair.substring(0, equals));
                String text = equals < 0 ? "true" : unescape(pair.substring(equals + 1));
                try {
                    values.add(name, decoder.text(text));
                } catch (Problem problem) {
                    boolean unreadable = problem.code() == Code.MALFORMED_BODY;
                    throw (unreadable ? new Problem(Code.MALFORMED_PARAMETER, problem.detail()) : problem)
                            .inField(name);
                }
            }
        }
        return values;
    }

    /** The query of a route that takes only options. */
    public Fields queryFields() {
        return new Fields(query().rest());
    }

    /** Refuses a query or a body on a route that takes neither: {@code ?rows=0:1} must not delete a whole tensor. */
    public void requireNoFields() {
        NamedValues fields = query();
        switch (body()) {
            case Payload.Empty _ -> {}
            // Some clients send {} or null with every request.
            case Payload.Single(Value value) when value.isNull() -> {}
            case Payload.Single(Value value) when value.hasFields() -> fields.addAll(value.fields());
            default ->
                throw new Problem(Code.INVALID_ARGUMENT, "this route takes no body, so nothing was changed; drop it.");
        }
        for (String name : fields.rest().keySet()) {
            throw new Problem(
                            Code.INVALID_ARGUMENT,
                            "this route has no field %s, nor any other, so nothing was changed; drop it."
                                    .formatted(Problem.quote(name)))
                    .inField(name);
        }
    }

    private static String unescape(String text) {
        if (text.indexOf('%') < 0 && text.indexOf('+') < 0) {
            return text;
        }
        try {
            return URLDecoder.decode(EXPONENT_PLUS.matcher(text).replaceAll("%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new Problem(
                    Code.MALFORMED_PARAMETER,
                    "the query has a bad escape in " + Problem.quote(text) + "; write a percent sign as %25.");
        }
    }

    /** Reads the body to its end. Call it once. */
    public Payload body() {
        return body((codecs, in, length) -> codecs.read(in, length, request::getHeader));
    }

    /** As {@link #body}, but a lone tensor may come as a {@link TensorStream}, which {@link #read} then reads. */
    public Payload openBody() {
        return body((codecs, in, length) -> coding().isEmpty()
                ? codecs.open(in, length, request::getHeader)
                : codecs.read(in, length, request::getHeader));
    }

    public void read(TensorStream stream, MemorySegment into) {
        try {
            stream.read(into);
        } catch (IOException e) {
            throw unreadable(e, "");
        }
    }

    /** As {@link #body()}, for a route with a layout of its own. */
    public <T> T body(BodyReader<T> reader) {
        String coding = coding();
        long length = request.getContentLengthLong();
        try {
            if (coding.isEmpty()) {
                return reader.read(decoder, request.getInputStream(), length);
            }
            limits.requireBodySize(length);
            try (InputStream inflated = inflate(coding, request.getInputStream())) {
                return reader.read(decoder, inflated, -1);
            }
        } catch (IOException e) {
            throw unreadable(e, coding);
        }
    }

    /** The body's compression, which is empty if it has none. */
    private String coding() {
        String coding = Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_ENCODING), "")
                .toLowerCase(Locale.ROOT);
        return coding.equals("identity") || request.getContentLengthLong() == 0 ? "" : coding;
    }

    private static InputStream inflate(String coding, InputStream body) throws IOException {
        return switch (coding) {
            case "gzip", "x-gzip" -> new GzipBody(body);
            case "deflate" -> new InflaterInputStream(body);
            default ->
                throw new Problem(
                        Code.UNSUPPORTED_FORMAT,
                        "the Content-Encoding " + Problem.quote(coding) + " is not read; use gzip, deflate or none.");
        };
    }

    private static Problem unreadable(IOException failure, String coding) {
        // This sender may have done nothing wrong, so it gets a status that clients retry.
        if (Peer.current().wasEndedForMemory()) {
            return new Problem(
                    Code.MEMORY_FULL,
                    "the body held memory beyond your share, which another tenant needed; retry shortly, or send less at once.");
        }
        if (failure instanceof SocketTimeoutException || failure.getCause() instanceof SocketTimeoutException) {
            return new Problem(
                    Code.BODY_TIMEOUT,
                    "the body stalled or came too slowly; send it again, faster or in smaller parts.");
        }
        if (failure instanceof ZipException) {
            return new Problem(
                    Code.MALFORMED_BODY,
                    "the body is not valid %s data; compress it so, or drop Content-Encoding.".formatted(coding));
        }
        return new Problem(Code.MALFORMED_BODY, "the body is truncated, or its chunks are malformed; send all of it.");
    }
}

package io.warpline.web.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.Decoder;
import io.warpline.format.Payload;
import io.warpline.format.ProgramBody;
import io.warpline.format.TableFile;
import io.warpline.format.binary.TensorStream;
import io.warpline.format.io.Limits;
import io.warpline.format.io.MeteredStream;
import io.warpline.format.value.Value;
import io.warpline.memory.HostMemory;
import io.warpline.memory.Peer;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/**
 * Decodes one request's query and body, and owns the memory that they take until it is closed. A route must use this
 * and not the servlet's parameters: asking for one of those consumes a body that has curl's default type.
 */
public final class RequestDecoder implements AutoCloseable {
    /** Opens a decoder for each request, with the service's limits and memory budget. */
    @Component
    public record Factory(HostMemory hostMemory, LimitSettings settings) {
        public RequestDecoder open(HttpServletRequest request) {
            return new RequestDecoder(request, settings.toLimits(), hostMemory.openScope(Tenants.of(request)));
        }
    }

    /** Reads a body that has been inflated. Its length is negative if it is not known. */
    @FunctionalInterface
    public interface BodyReader<T> {
        T read(Decoder decoder, InputStream body, long length) throws IOException;
    }

    /** An unescaped plus in an exponent, as in {@code 1e+5}. URL decoding would turn it into a space. */
    private static final Pattern EXPONENT_PLUS = Pattern.compile("(?<=[\\d.][eE])\\+(?=\\d)");

    /** The most compressed bytes that may yield no output. The gzip reader keeps a header's text on the heap. */
    private static final int MAX_BYTES_WITHOUT_OUTPUT = 128 << 10;

    private final HttpServletRequest request;
    private final Limits limits;
    private final HostMemory.Scope memory;
    private final Decoder decoder;
    private @Nullable NamedValues query;

    private RequestDecoder(HttpServletRequest request, Limits limits, HostMemory.Scope memory) {
        this.request = request;
        this.limits = limits;
        this.memory = memory;
        this.decoder = new Decoder(limits, memory);
    }

    /** The request's memory, for its inputs and its reply. It is freed when this decoder is closed. */
    public HostMemory.Scope memory() {
        return memory;
    }

    public Limits limits() {
        return limits;
    }

    @Override
    public void close() {
        memory.close();
    }

    /** Takes {@code format} and {@code encoding} out of the fields. Without a {@code format}, Accept decides. */
    public ReplyFormat takeReplyFormat(NamedValues fields) {
        return ReplyFormat.take(
                fields,
                String.join(",", Collections.list(request.getHeaders(HttpHeaders.ACCEPT))),
                "C128".equals(request.getHeader(ReplyFormat.SAFETENSORS_HEADER)),
                limits);
    }

    /**
     * The query's parameters. One with no value, as in {@code ?dryRun}, is true. Every call gives the same object, out of
     * which reading the body takes the options of its tables.
     */
    public NamedValues query() {
        if (query == null) {
            query = parseQuery();
        }
        return query;
    }

    private NamedValues parseQuery() {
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

    /** The fields of the query and of a JSON object in the body, on a route that takes no tensor. */
    public NamedValues fieldsWithoutData() {
        NamedValues fields = query();
        switch (bodyWithTableFiles()) {
            case Payload.Empty _ -> {}
            // Some clients send {} or null with every request.
            case Payload.Single(Value value) when value.isNull() -> {}
            case Payload.Single(Value value) when value.hasFields() -> fields.addAll(value.fields());
            default ->
                throw new Problem(Code.INVALID_ARGUMENT, "this route takes no body, so nothing was changed; drop it.");
        }
        return fields;
    }

    /** Refuses a query or a body on a route that takes neither: {@code ?rows=0:1} must not delete a whole tensor. */
    public void requireNoFields() {
        for (String name : fieldsWithoutData().rest().keySet()) {
            throw Problem.invalid(
                    name,
                    "this route has no field %s, nor any other, so nothing was changed; drop it."
                            .formatted(Problem.quote(name)));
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

    /** See {@link Decoder#expectText}. Call it before the body is read. */
    public void expectText(String part, int maxCharacters) {
        decoder.expectText(part, maxCharacters);
    }

    /** Reads the body to its end. Call it once. */
    public Payload body() {
        return TableParts.read(bodyWithTableFiles(), query());
    }

    /** As {@link #body()}, for the put of a program, which may be a model. */
    public ProgramBody programBody() {
        NamedValues options = query();
        ProgramBody body = body((codecs, in, length) -> codecs.readProgram(in, length, request::getHeader));
        return body instanceof ProgramBody.Document(Payload payload)
                ? new ProgramBody.Document(TableParts.read(payload, options))
                : body;
    }

    /** The value of a part of plain text that came unparsed. */
    public Value text(String text) {
        return decoder.text(text);
    }

    /** As {@link #body()}, but a table comes as a {@link TableFile}, which has not been parsed. */
    public Payload bodyWithTableFiles() {
        return body((codecs, in, length) -> codecs.read(in, length, request::getHeader));
    }

    /** As {@link #body}, but a lone tensor may come as a {@link TensorStream}, which {@link #read} then reads. */
    public Payload openBody() {
        Payload body = coding().isEmpty()
                ? body((codecs, in, length) -> codecs.open(in, length, request::getHeader))
                : bodyWithTableFiles();
        return TableParts.read(body, query());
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
            memory.useHeap(2 * MAX_BYTES_WITHOUT_OUTPUT);
            AtomicLong sinceOutput = new AtomicLong();
            InputStream compressed = new MeteredStream(request.getInputStream(), bytes -> {
                if (sinceOutput.addAndGet(bytes) > MAX_BYTES_WITHOUT_OUTPUT) {
                    throw invalidCompression(coding);
                }
            });
            try (InputStream inflated = inflate(coding, compressed)) {
                return reader.read(decoder, new MeteredStream(inflated, _ -> sinceOutput.set(0)), -1);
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
            case "gzip", "x-gzip" ->
                GzipCompressorInputStream.builder()
                        .setInputStream(body)
                        .setDecompressConcatenated(true)
                        .get();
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
        if (!coding.isEmpty() && !(failure instanceof EOFException)) {
            return invalidCompression(coding);
        }
        return new Problem(Code.MALFORMED_BODY, "the body is truncated, or its chunks are malformed; send all of it.");
    }

    private static Problem invalidCompression(String coding) {
        return new Problem(
                Code.MALFORMED_BODY,
                "the body is not valid %s data; compress it so, or drop Content-Encoding.".formatted(coding));
    }
}

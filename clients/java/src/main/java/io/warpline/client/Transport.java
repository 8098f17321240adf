package io.warpline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.client.Wire.Body;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Builds and sends HTTP requests, and retries those that fail for a passing reason. */
final class Transport {
    static final String IDEMPOTENCY_KEY = "Idempotency-Key";
    /** The service's own limit for a waiting call. */
    static final Duration USUAL_TIMEOUT = Duration.ofMinutes(5);

    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    /** A request's timeout covers its upload, so that is given time at this slow rate. */
    private static final int BYTES_A_SECOND = 1 << 20;

    interface Reader<T> {
        T read(HttpResponse<InputStream> reply) throws IOException;
    }

    private final HttpClient http;
    private final String url;
    private final @Nullable String key;
    private final int retries;
    private volatile boolean hasAnswered;

    Transport(HttpClient http, String url, @Nullable String key, int retries) {
        this.http = http;
        this.url = url;
        this.key = key;
        this.retries = retries;
    }

    static String route(String... segments) {
        return Arrays.stream(segments)
                .map(segment -> URLEncoder.encode(segment, UTF_8).replace("+", "%20"))
                .collect(Collectors.joining("/", "/v1/", ""));
    }

    <T> T get(String path, Reader<T> reader) {
        return send(request("GET", path, Body.NONE, USUAL_TIMEOUT), reader);
    }

    /**
     * Every request but a GET gets a new idempotency key, which a caller may replace with its own. The client waits
     * longer than {@code timeout}, so that the service's own answer comes first.
     */
    HttpRequest.Builder request(String method, String path, Body body, Duration timeout) {
        BodyPublisher content = BodyPublishers.concat(
                body.chunks().stream().map(Transport::publisher).toArray(BodyPublisher[]::new));
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .method(method, content)
                .timeout(timeout.plusMinutes(1).plusSeconds(content.contentLength() / BYTES_A_SECOND));
        body.headers().forEach(request::header);
        if (!method.equals("GET")) {
            request.header(IDEMPOTENCY_KEY, UUID.randomUUID().toString());
        }
        return key == null ? request : request.header("Authorization", "Bearer " + key);
    }

    /** {@code ofByteArray} would copy it whole. */
    private static BodyPublisher publisher(byte[] chunk) {
        return chunk.length == 0
                ? BodyPublishers.noBody()
                : BodyPublishers.fromPublisher(
                        BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(chunk)), chunk.length);
    }

    /**
     * Sends until there is an answer to keep. After a lost connection or a 503 it is not known whether a write took
     * effect, but each attempt has the same idempotency key, so the service applies it once.
     */
    <T> T send(HttpRequest.Builder builder, Reader<T> reader) {
        HttpRequest request = builder.build();
        try {
            for (int attempt = 0; ; attempt++) {
                Duration pause = Duration.ZERO;
                try {
                    HttpResponse<InputStream> reply = http.send(request, BodyHandlers.ofInputStream());
                    hasAnswered = true;
                    try (InputStream body = reply.body()) {
                        if (reply.statusCode() / 100 == 2) {
                            return reader.read(reply);
                        }
                        WarplineException problem = problem(reply.statusCode(), body.readNBytes(1 << 16));
                        pause = retryAfter(
                                reply.headers().firstValue("Retry-After").orElse("0"));
                        if (attempt >= retries || pause.compareTo(LONGEST_PAUSE) > 0 || !isPassing(problem, request)) {
                            throw problem;
                        }
                    }
                } catch (IOException failure) {
                    if (attempt >= retries || !isPassing(failure)) {
                        throw new UncheckedIOException("no answer from " + url + ": " + failure, failure);
                    }
                }
                long backOff = Math.min(100L << Math.min(attempt, 7), 10_000);
                Thread.sleep(pause.toMillis() + ThreadLocalRandom.current().nextLong(backOff / 2, backOff));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(new InterruptedIOException("interrupted while waiting for " + url));
        }
    }

    private boolean isPassing(WarplineException problem, HttpRequest request) {
        return switch (problem.status()) {
            case 429, 502, 503 -> true;
            // The first attempt is still being served, or the write met another. A conflict with a job's state stands.
            case 409 ->
                problem.field().filter(IDEMPOTENCY_KEY::equals).isPresent()
                        || !request.uri().toString().startsWith(url + "/v1/jobs/");
            default -> false;
        };
    }

    private boolean isPassing(IOException failure) {
        if (failure instanceof ConnectException || failure instanceof HttpConnectTimeoutException) {
            return hasAnswered; // An address that has never answered is more likely wrong than restarting.
        }
        return !(failure instanceof HttpTimeoutException);
    }

    private static WarplineException problem(int status, byte[] body) {
        try {
            return WarplineException.of(Wire.JSON.readTree(body));
        } catch (JacksonException notOurs) {
            String text = new String(body, 0, Math.min(body.length, 200), UTF_8).replaceAll("\\p{Cc}+", " ");
            return new WarplineException(status, "", "HTTP " + status + ", and not from Warpline: " + text);
        }
    }

    /** Warpline gives seconds; a proxy may give a date. */
    private static Duration retryAfter(String header) {
        if (header.matches("\\d{1,18}")) {
            return Duration.ofSeconds(Long.parseLong(header));
        }
        try {
            Duration left =
                    Duration.between(Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from));
            return left.isNegative() ? Duration.ZERO : left;
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}

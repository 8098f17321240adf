package io.warpline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.client.Wire.Body;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request to the service.
 *
 * @param timeout how long the service may take over it, if the request itself says so
 */
record Request(
        String method,
        String path,
        Map<String, String> headers,
        Body body,
        @Nullable Duration timeout) {
    static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    static Request get(String path) {
        return new Request("GET", path, Map.of(), Body.NONE, null);
    }

    /** A request that may change something. It has a new idempotency key, which a caller may replace with its own. */
    static Request write(String method, String path, Body body) {
        return new Request(method, path, body.headers(), body, null)
                .header(IDEMPOTENCY_KEY, UUID.randomUUID().toString());
    }

    static String route(String... segments) {
        return Arrays.stream(segments)
                .map(segment -> URLEncoder.encode(segment, UTF_8).replace("+", "%20"))
                .collect(Collectors.joining("/", "/v1/", ""));
    }

    Request header(String name, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(name, value);
        return new Request(method, path, more, body, timeout);
    }

    Request within(@Nullable Duration timeout) {
        return new Request(method, path, headers, body, timeout);
    }

    Request inBackground() {
        return header("Prefer", "respond-async");
    }
}

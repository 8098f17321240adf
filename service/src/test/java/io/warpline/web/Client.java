package io.warpline.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.Format;
import io.warpline.format.json.Json;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntSupplier;

/** A test's way to call the service. JSON is written with single quotes, and headers as name, value, name, value. */
public final class Client {
    static final HostAllocator MEMORY = bytes -> Arena.ofAuto().allocate(bytes, 16);

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String BOUNDARY = "------------------------d74496d66958873e";

    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Part(String name, byte[] content) {
        public Part(String name, String text) {
            this(name, json(text));
        }
    }

    private final IntSupplier port;

    /** A client of whatever listens on a loopback port. */
    public Client(IntSupplier port) {
        this.port = port;
    }

    public static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    /** A file of the typed tensors in a JSON object, such as {@code {'x': {'dtype': 'int8', 'data': [1]}}}. */
    public static byte[] file(Format format, String tensors) {
        Map<String, HostTensor> typed = new LinkedHashMap<>();
        Json.read(tensors.replace('\'', '"'), MEMORY)
                .fields()
                .forEach((name, value) -> typed.put(name, (HostTensor) value.operand()));
        var out = new ByteArrayOutputStream();
        try {
            format.write(typed, Map.of(), out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    public static byte[] npy(String dtype, String data) {
        return file(Format.NPY, "{'x': {'dtype': '%s', 'data': %s}}".formatted(dtype, data));
    }

    public Reply get(String path, String... headers) {
        return send("GET", path, new byte[0], headers);
    }

    public Reply post(String path, String json, String... headers) {
        return post(path, json(json), headers);
    }

    public Reply post(String path, byte[] body, String... headers) {
        return send("POST", path, body, headers);
    }

    public Reply postParts(String path, Part... parts) {
        return sendParts("POST", path, parts);
    }

    public Reply sendParts(String method, String path, Part... parts) {
        var body = new ByteArrayOutputStream();
        for (Part part : parts) {
            body.writeBytes(
                    json("--%s\r\nContent-Disposition: form-data; name='%s'\r\n\r\n".formatted(BOUNDARY, part.name())));
            body.writeBytes(part.content());
            body.writeBytes(json("\r\n"));
        }
        body.writeBytes(json("--" + BOUNDARY + "--\r\n"));
        return send(method, path, body.toByteArray(), "Content-Type", "multipart/form-data; boundary=" + BOUNDARY);
    }

    public Reply send(String method, String path, byte[] body, String... headers) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port.getAsInt() + path))
                .timeout(Duration.ofMinutes(2))
                .method(method, body.length == 0 ? BodyPublishers.noBody() : BodyPublishers.ofByteArray(body));
        for (int i = 0; i < headers.length; i += 2) {
            request.header(headers[i], headers[i + 1]);
        }
        try {
            var response = HTTP.send(request.build(), BodyHandlers.ofByteArray());
            return new Reply(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}

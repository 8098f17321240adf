package io.warpline.warmup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.function.Uncheck;

/**
 * Sends the warm-up's requests, varying the headers and connections as real clients do. The JVM compiles only the branches that it has seen taken, and
 * goes back to its interpreter when a user's request takes another, so the warm-up must not be one uniform caller.
 */
final class Callers implements AutoCloseable {
    /** The periods are primes, so that each variation meets each request. */
    private static final int CLOSING_PERIOD = 29;

    private static final int OTHER_CLIENT_PERIOD = 53;

    record Reply(boolean refused, String body) {}

    private final URI server;
    private final String authorization;
    private final AtomicInteger sent = new AtomicInteger();
    /** This client sends no Connection or Accept header, as most do not. It is the slower to run, so it sends little. */
    private final HttpClient otherClient = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    Callers(URI server, String key) {
        this.server = server;
        this.authorization = "Bearer " + key;
    }

    Reply exchange(Request request) {
        int turn = sent.incrementAndGet();
        return Uncheck.get(() -> turn % OTHER_CLIENT_PERIOD == 0
                ? byHttpClient(request)
                : byUrlConnection(request, turn % CLOSING_PERIOD == 0));
    }

    private Reply byUrlConnection(Request request, boolean closes) throws IOException {
        var connection =
                (HttpURLConnection) server.resolve(request.path()).toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod(request.method());
        connection.setRequestProperty("Accept", "*/*");
        connection.setRequestProperty("Connection", closes ? "close" : "keep-alive");
        if (request.needsKey()) {
            connection.setRequestProperty("Authorization", authorization);
        }
        request.headers().forEach(connection::setRequestProperty);
        if (!request.body().isEmpty()) {
            connection.setDoOutput(true);
            try (OutputStream body = connection.getOutputStream()) {
                body.write(request.bytes());
            }
        }
        boolean refused = connection.getResponseCode() >= HttpURLConnection.HTTP_BAD_REQUEST;
        try (InputStream body = refused ? connection.getErrorStream() : connection.getInputStream()) {
            return new Reply(refused, new String(body.readAllBytes(), ISO_8859_1));
        }
    }

    private Reply byHttpClient(Request request) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(server.resolve(request.path()))
                .method(request.method(), BodyPublishers.ofByteArray(request.bytes()))
                .header("Authorization", authorization)
                .header("Accept-Encoding", "identity");
        request.headers().forEach(builder::header);
        HttpResponse<String> reply = otherClient
                .sendAsync(builder.build(), BodyHandlers.ofString(ISO_8859_1))
                .join();
        return new Reply(reply.statusCode() >= HttpURLConnection.HTTP_BAD_REQUEST, reply.body());
    }

    @Override
    public void close() {
        otherClient.close();
    }
}

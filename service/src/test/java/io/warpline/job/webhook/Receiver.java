package io.warpline.job.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.IntSupplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A receiver of webhooks on a free loopback port. Each reply has a {@code Location} that leads to this server. */
public final class Receiver implements AutoCloseable {
    public static final String SECRET = "whsec_dGhlIHRlc3RzJyBvd24gc2VjcmV0LCAzMiBieXRlcy4=";

    public record Delivery(String path, Headers headers, String body) {
        public JsonNode json() {
            return JsonMapper.shared().readTree(body);
        }
    }

    public final List<Delivery> deliveries = new CopyOnWriteArrayList<>();
    public volatile IntSupplier status = () -> 204;
    private final HttpServer server;

    public Receiver() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", exchange -> {
            try (exchange) {
                IntSupplier answer = status;
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                deliveries.add(new Delivery(exchange.getRequestURI().toString(), exchange.getRequestHeaders(), body));
                exchange.getResponseHeaders().set("Location", url() + "/moved");
                exchange.sendResponseHeaders(answer.getAsInt(), -1);
            }
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
    }

    /** The delivery of this number, from 1, once it has come. */
    public Delivery delivery(int number) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(() -> deliveries.size() >= number);
        return deliveries.get(number - 1);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

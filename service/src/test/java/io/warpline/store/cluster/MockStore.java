package io.warpline.store.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A stand-in for Amazon's servers on a free loopback port. It records each request, and answers as a test says. */
final class MockStore implements AutoCloseable {
    record Request(String method, URI uri, Headers headers, String body) {
        boolean isBatchDelete() {
            return method.equals("POST") && "delete".equals(uri.getQuery());
        }
    }

    record Answer(int status, String body) {
        static final Answer OK = new Answer(200, "<Result><UploadId>1</UploadId></Result>");

        static Answer error(int status, String code) {
            return new Answer(status, "<Error><Code>" + code + "</Code><Message>" + code + "</Message></Error>");
        }
    }

    final List<Request> requests = new CopyOnWriteArrayList<>();
    volatile Function<Request, Answer> answers = _ -> Answer.OK;
    private final HttpServer server;

    MockStore() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    Bucket open() {
        return Bucket.open(new Cluster.S3("bucket", url(), "us-east-1", "key", "secret"));
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            requests.add(request);
            Answer answer = answers.apply(request);
            if (answer.status() == 301) {
                exchange.getResponseHeaders().set("x-amz-bucket-region", "eu-west-1");
            }
            byte[] reply = answer.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(answer.status(), reply.length);
            exchange.getResponseBody().write(reply);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

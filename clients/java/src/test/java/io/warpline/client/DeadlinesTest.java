package io.warpline.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Against a socket that the test answers by hand, or not at all. A call that ignores its deadline meets the test's. */
@Timeout(20)
class DeadlinesTest {
    private static final Duration SHORT = Duration.ofMillis(300);

    private final ServerSocket server = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    private final Warpline.Builder client = Warpline.builder("http://127.0.0.1:" + server.getLocalPort());

    DeadlinesTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    @Test
    void aSilentServerEndsEachKindOfCall() {
        Warpline warpline = client.build();
        Job job = Job.builder().step("y", "abs", Map.of("x", 1)).timeout(SHORT).build();

        assertThatThrownBy(() -> warpline.run(job))
                .isInstanceOf(UncheckedIOException.class)
                .hasCauseInstanceOf(HttpTimeoutException.class);
        assertThatThrownBy(warpline.withTimeout(SHORT).tensor("t")::get).hasCauseInstanceOf(HttpTimeoutException.class);
        assertThat(warpline.job("j").await(SHORT)).isEmpty();
    }

    @Test
    void aReplyThatStallsEndsTheCallAndClosesItsConnection() throws IOException {
        var call = client.timeout(Duration.ofSeconds(2)).build().callAsync("abs", Map.of("x", 1));
        try (Socket socket = server.accept()) {
            send(socket, "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf");

            assertThatThrownBy(call::join).hasRootCauseInstanceOf(HttpTimeoutException.class);
            assertThat(socket.getInputStream().readAllBytes()).startsWith("POST".getBytes(ISO_8859_1));
        }
    }

    @Test
    void aTransferThatMovesOutlastsTheDeadline() throws Exception {
        Warpline warpline = client.timeout(Duration.ofSeconds(2)).build();
        var info = CompletableFuture.supplyAsync(() -> warpline.job("j").info());
        String piece = " ".repeat(300_000);
        String document = "{\"status\": \"queued\", \"progress\": {\"done\": 0, \"total\": 3}}";
        try (Socket socket = server.accept()) {
            send(
                    socket,
                    "HTTP/1.1 200 OK\r\nContent-Length: " + (12 * piece.length() + document.length()) + "\r\n\r\n");
            for (int i = 0; i < 12; i++) {
                send(socket, piece);
                Thread.sleep(200);
            }
            send(socket, document);

            assertThat(info.join().total()).isEqualTo(3);
        }
    }

    @Test
    void anUploadOfSmallTensorsThatMovesOutlastsTheDeadline() throws Exception {
        Map<String, Tensor> tensors = new HashMap<>();
        Tensor small = Tensor.of(new float[50_000]);
        while (tensors.size() < 400) {
            tensors.put("t" + tensors.size(), small);
        }
        Warpline warpline = client.timeout(Duration.ofSeconds(2)).retries(0).build();
        var stored = CompletableFuture.supplyAsync(() -> warpline.putAll("v1.", tensors));
        try (Socket socket = server.accept()) {
            for (int i = 0; i < 12; i++) {
                socket.getInputStream().skipNBytes(5_000_000);
                Thread.sleep(200);
            }

            assertThat(stored).isNotDone();
        }
    }

    @Test
    void outputsThatAreSlowToComeAreNotHeldToTheWaitsTimeout() throws Exception {
        var result = CompletableFuture.supplyAsync(() -> client.build().job("j").await(Duration.ofSeconds(1)));
        answerSucceeded(Duration.ofMillis(2200));

        assertThat(result.join()).isPresent();
    }

    @Test
    void awaitAsksTheHookOnlyOnTheCallersThread() throws Exception {
        ThreadLocal<String> token = new ThreadLocal<>();
        Warpline warpline = client.headers(() -> Map.of("X-Token", token.get())).build();
        var result = CompletableFuture.supplyAsync(() -> {
            token.set("the caller's");
            return warpline.job("j").await();
        });
        server.setSoTimeout(10_000);
        answerSucceeded(Duration.ZERO);

        assertThat(result.join().id()).isEqualTo("j");
    }

    @Test
    void aFailedHandshakeWithAnAddressThatNeverAnsweredIsNotRetried() throws IOException {
        var call = Warpline.at("https://127.0.0.1:" + server.getLocalPort()).callAsync("abs", Map.of("x", 1));
        try (Socket socket = server.accept()) {
            assertThat(socket.getInputStream().read())
                    .as("the first byte of a TLS handshake")
                    .isEqualTo(0x16);
            send(socket, "HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n");

            assertThatThrownBy(() -> call.get(8, SECONDS)).hasRootCauseInstanceOf(SSLException.class);
        }
    }

    /** Answers a poll with success, and after a delay, the request for the job's outputs with none. */
    private void answerSucceeded(Duration delay) throws Exception {
        answerGet(Duration.ZERO, "{\"status\": \"succeeded\"}");
        answerGet(delay, "\2\0\0\0\0\0\0\0{}");
    }

    private void answerGet(Duration delay, String body) throws Exception {
        try (Socket socket = server.accept()) {
            var request = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            assertThat(request.lines().takeWhile(line -> !line.isEmpty()).toList())
                    .isNotEmpty();
            Thread.sleep(delay.toMillis());
            send(
                    socket,
                    "HTTP/1.1 200 OK\r\nConnection: close\r\nWarpline-Job: j\r\nWarpline-Device: cpu\r\nContent-Length: "
                            + body.length() + "\r\n\r\n" + body);
        }
    }

    @Test
    void aPauseThatWouldPassTheDeadlineIsNotWaitedOut() throws IOException {
        var call = client.timeout(Duration.ofSeconds(15)).build().job("j").awaitAsync();
        try (Socket socket = server.accept()) {
            send(socket, "HTTP/1.1 429 Busy\r\nRetry-After: 50\r\nContent-Length: 0\r\n\r\n");

            assertThat(call.handle((result, failure) -> failure).join()).isInstanceOf(WarplineException.class);
        }
    }

    @Test
    void aRequestHasTheHooksHeadersAndCancellingItClosesItsConnection() throws IOException {
        Warpline warpline = client.key("secret")
                .headers(() -> Map.of("X-Thread", Thread.currentThread().getName()))
                .build();
        var call = warpline.job("j").awaitAsync();
        try (Socket socket = server.accept()) {
            InputStream request = socket.getInputStream();
            assertThat(request.read()).isEqualTo('G');
            call.cancel(true);

            assertThat(new String(request.readAllBytes(), ISO_8859_1))
                    .contains(
                            "Authorization: Bearer secret",
                            "X-Thread: " + Thread.currentThread().getName());
        }
    }

    private static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }
}

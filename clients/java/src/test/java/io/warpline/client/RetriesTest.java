package io.warpline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Against a server that answers from a script. */
class RetriesTest {
    private static final int HANG_UP = 0;
    private static final Tensor ROW = Tensor.of(new float[] {1, 2});

    private record Seen(String key, int bytes, long nanos) {}

    private final List<Seen> seen = new CopyOnWriteArrayList<>();
    private HttpServer server;

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void anAppendIsSentAgainWholeAndUnderOneKey() throws IOException {
        assertThat(answering("0", 429, HANG_UP, 409, 200).tensor("t").append(ROW))
                .isEqualTo(7);

        assertThat(seen)
                .hasSize(4)
                .allMatch(it -> it.bytes() == 8 && it.key().equals(seen.get(0).key()));
    }

    @Test
    void retryAfterIsWaitedOut() throws IOException {
        answering("1", 503, 200).tensor("t").delete();

        assertThat(Duration.ofNanos(seen.get(1).nanos() - seen.get(0).nanos())).isGreaterThan(Duration.ofSeconds(1));
    }

    static Stream<Consumer<Warpline>> writes() {
        Job job = Job.builder()
                .step("next", "add", Map.of("a", "count", "b", 1))
                .store("next", "count")
                .build();
        return Stream.of(
                warpline -> warpline.run(job),
                warpline -> warpline.submit(job),
                warpline -> warpline.job("j").delete(),
                warpline -> warpline.tensor("t").put(ROW),
                warpline -> warpline.tensor("t").create(ROW),
                warpline -> warpline.tensor("t").replace(1, ROW),
                warpline -> warpline.tensor("t").update(new long[] {0}, ROW),
                warpline -> warpline.tensor("t").delete());
    }

    @ParameterizedTest
    @MethodSource("writes")
    void eachAttemptAtAWriteHasItsKeyAndTheNextWriteHasAnother(Consumer<Warpline> write) throws IOException {
        Warpline warpline = answering("0", 503, HANG_UP, 422, 422);

        assertThatThrownBy(() -> write.accept(warpline)).isInstanceOf(WarplineException.class);
        assertThatThrownBy(() -> write.accept(warpline)).isInstanceOf(WarplineException.class);

        List<String> keys = seen.stream().map(Seen::key).toList();
        assertThat(keys).hasSize(4).doesNotContainNull();
        assertThat(keys.subList(0, 3)).containsOnly(keys.get(0)).doesNotContain(keys.get(3));
    }

    @Test
    void aConflictWithAJobsStateIsNotWaitedOut() throws IOException {
        assertThatThrownBy(answering("0", 409, 200).job("j")::delete).isInstanceOf(WarplineException.class);
        assertThat(seen).hasSize(1);
    }

    @Test
    void aRefusalIsThrownAtOnceAndBusinessAfterTheLastRetry() throws IOException {
        StoredTensor tensor = answering("0", 422, 429, 429, 429, 429, 200).tensor("t");

        for (int status : new int[] {422, 429}) {
            assertThatThrownBy(tensor::info)
                    .isInstanceOfSatisfying(
                            WarplineException.class, e -> assertThat(e.status()).isEqualTo(status))
                    .hasMessageContaining("not from Warpline");
        }
        assertThat(seen).hasSize(5);
    }

    private Warpline answering(String retryAfter, int... statuses) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> answer(exchange, statuses[seen.size()], retryAfter));
        server.start();
        return Warpline.builder("http://127.0.0.1:" + server.getAddress().getPort())
                .retries(3)
                .build();
    }

    private void answer(HttpExchange exchange, int status, String retryAfter) throws IOException {
        try (exchange) {
            int bytes = exchange.getRequestBody().readAllBytes().length;
            seen.add(new Seen(exchange.getRequestHeaders().getFirst("Idempotency-Key"), bytes, System.nanoTime()));
            if (status != HANG_UP) {
                byte[] body = (status == 200 ? "{\"start\": 7}" : "<html>").getBytes(UTF_8);
                exchange.getResponseHeaders().set("Retry-After", retryAfter);
                exchange.sendResponseHeaders(status, body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }
}

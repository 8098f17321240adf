package io.warpline.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.executor.ExecutorPool;
import io.warpline.memory.HostMemory;
import io.warpline.web.Client;
import io.warpline.web.Connection;
import io.warpline.web.LongJob;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One tenant's clients stall or leave, and another's must not notice. No pause is long enough to time out. */
class NoisyNeighbourIT {
    private static final int BUDGET = 64 << 20;
    private static final int THREADS = 40;
    private static final String NOISY = "noisy-0123456789abcdef";
    private static final String QUIET = "quiet-0123456789abcdef";

    private static Service service;
    private static HostMemory memory;
    private final List<Connection> connections = new ArrayList<>();

    @BeforeAll
    static void start() {
        service = Service.start(
                "--warpline.host-memory=" + BUDGET,
                "--server.tomcat.connection-timeout=10m",
                "--server.tomcat.threads.max=" + THREADS,
                "--warpline.auth.keys.noisy=" + NOISY,
                "--warpline.auth.keys.quiet=" + QUIET);
        memory = service.bean(HostMemory.class);
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @AfterEach
    void hangUp() throws IOException {
        for (Connection connection : connections) {
            connection.close();
        }
        until(() -> memory.usedBytes() == 0 && runningJobs() == 0);
    }

    private static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    private static int runningJobs() {
        return service.bean(ExecutorPool.class).serving().getFirst().status().runningJobs();
    }

    private Connection open(String call, String headers) throws IOException {
        connections.add(new Connection(service));
        return connections.getLast().write(head(call, headers));
    }

    private static String head(String call, String headers) {
        return "%s HTTP/1.1\nHost: localhost\nAuthorization: Bearer %s\n%s\n\n".formatted(call, NOISY, headers);
    }

    private Connection beginUpload(String call, int bytes) throws IOException {
        return open(call, "Warpline-Dtype: uint8\nWarpline-Shape: %1$d\nContent-Length: %1$d".formatted(bytes))
                .write(new byte[100]);
    }

    private Connection send(String call, String json) throws IOException {
        return open(call, "Content-Length: " + json.length()).write(Client.json(json));
    }

    private static void assertQuietTenantAdds() {
        assertThat(service.client()
                        .post("/v1/ops/add", "{'a': 1, 'b': 2}", "Authorization", "Bearer " + QUIET)
                        .result())
                .contains("3");
    }

    private static Reply quietUpload(int bytes) {
        return service.client()
                .post(
                        "/v1/ops/max",
                        new byte[bytes],
                        "Authorization",
                        "Bearer " + QUIET,
                        "Warpline-Dtype",
                        "uint8",
                        "Warpline-Shape",
                        "" + bytes);
    }

    @Test
    void aStalledBodyOfTheWholeBudgetGivesWayToAnotherTenantsShare() throws IOException {
        Connection stalled = beginUpload("POST /v1/ops/max", BUDGET);
        until(() -> memory.usedBytes() == BUDGET);

        assertQuietTenantAdds();
        quietUpload(BUDGET * 3 / 4).problem(429, "memory_full");
        assertThat(memory.usedBytes()).isGreaterThanOrEqualTo(BUDGET);

        quietUpload(BUDGET / 4).expect(200);
        Reply ended = stalled.read();
        ended.problem(429, "memory_full", "another tenant");
        assertThat(ended.header("Retry-After")).isNotEmpty();
    }

    @Test
    void soDoesAReplyThatNobodyReads() throws IOException {
        Connection unread = send(
                "POST /v1/ops/full?format=raw", "{'shape': [%d], 'value': 1, 'dtype': 'uint8'}".formatted(BUDGET - 64));
        until(() -> memory.usedBytes() >= BUDGET - 64 && unread.hasReplyBegun());

        assertQuietTenantAdds();
        quietUpload(BUDGET / 4).expect(200);
        assertThat(unread.read().body().length).isLessThan(BUDGET - 64);
    }

    @Test
    void aStalledBodyWithinItsShareIsLeftAlone() throws IOException {
        Connection stalled = beginUpload("POST /v1/ops/max", BUDGET / 4);
        until(() -> memory.usedBytes() == BUDGET / 4);

        quietUpload(BUDGET * 7 / 8).problem(429, "memory_full");

        stalled.write(new byte[BUDGET / 4 - 100]).read().expect(200);
    }

    @Test
    void theBuffersOfAStalledPutAreCounted() throws IOException {
        beginUpload("PUT /v1/tensors/slow", 1 << 30);

        until(() -> memory.usedBytes() == 8 << 20);
    }

    /** The second route refuses at once, and then a thread waits to discard the body. */
    @ParameterizedTest
    @ValueSource(strings = {"POST /v1/ops/max", "POST /v1/ops/unknown"})
    void stalledClientsDoNotTakeEveryThread(String call) throws IOException {
        for (int i = 0; i < 2 * THREADS; i++) {
            beginUpload(call, 1000);
        }
        until(() -> service.client()
                        .get("/v1/tensors", "Authorization", "Bearer " + NOISY)
                        .status()
                == 429);

        assertQuietTenantAdds();
        service.client().get("/actuator/health").expect(200);
        hangUp();
        until(() -> service.client()
                        .get("/v1/tensors", "Authorization", "Bearer " + NOISY)
                        .status()
                == 200);
    }

    @Test
    void jobsWhoseCallersLeaveAreCancelledWhetherTheyRunOrWait() throws IOException {
        for (int i = 0; i < 6; i++) {
            send("POST /v1/jobs", LongJob.document(900, ""));
        }
        until(() -> runningJobs() == 4);

        hangUp();
    }

    @Test
    void aJobThatStoresOutlivesItsCaller() throws IOException {
        Connection caller = send("POST /v1/jobs", LongJob.document(900, ", 'store': {'sum': 'kept'}, 'timeout': 2"));

        caller.stopWriting().read().problem(504, "timeout");
    }

    @Test
    void aRequestThatIsSentDuringAJobIsServedAfterIt() throws IOException {
        Connection caller = send("POST /v1/jobs", LongJob.document(900, ", 'timeout': 2"));
        until(() -> runningJobs() == 1);
        caller.write(head("GET /v1/tensors/missing", "Accept: */*"));

        caller.read().problem(504, "timeout");
        caller.read().problem(404, "not_found", "missing");
    }
}

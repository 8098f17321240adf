package io.warpline.web.jobs;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.warpline.executor.DeviceStatus;
import io.warpline.executor.ExecutorPool;
import io.warpline.memory.HostMemory;
import io.warpline.web.Client;
import io.warpline.web.Connection;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A service with room for four jobs, two running and two waiting, and far more clients than that. */
class OverloadIT {
    private static final int CAPACITY = 4;
    private static final int[] LENGTHS = {1, 1000, 30_000, 600_000};

    private static Service service;
    private static Client client;

    @BeforeAll
    static void start() {
        service = Service.start(
                "--warpline.lanes=2",
                "--warpline.limits.waiting-jobs=2",
                "--warpline.host-memory=16MB",
                "--warpline.device-memory=6MB",
                "--server.tomcat.connection-timeout=10m");
        client = service.client();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @AfterEach
    void reservationsReturnToZero() {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> service.bean(HostMemory.class).usedBytes() == 0);
        DeviceStatus device =
                service.bean(ExecutorPool.class).serving().getFirst().status();
        assertThat(device.usedBytes()).isZero();
        assertThat(device.runningJobs() + device.waitingJobs()).isZero();
    }

    @Test
    void atTenTimesCapacityEachRequestGetsItsAnswerOrA429() throws Exception {
        List<Integer> statuses = inParallel(10 * CAPACITY, 600, seed -> {
            int length = LENGTHS[seed % LENGTHS.length];
            Reply reply = client.post(
                    "/v1/ops/add?format=raw&b=" + seed,
                    counting(seed, length),
                    "Warpline-Dtype",
                    "int32",
                    "Warpline-Shape",
                    String.valueOf(length));
            if (reply.status() == 429) {
                assertThat(reply.header("Retry-After")).containsOnlyDigits();
            } else {
                assertThat(ByteBuffer.wrap(reply.expect(200).body())
                                .mismatch(ByteBuffer.wrap(counting(2 * seed, length))))
                        .isEqualTo(-1);
            }
            return reply.status();
        });
        assertThat(statuses).contains(200, 429);
    }

    /** Nothing times out here, so an answer shows that it waited for none of them. The serving benchmark times it. */
    @Test
    void fiveHundredStalledClientsHoldUpNeitherHealthNorASmallJob() throws IOException {
        String head = "POST /v1/ops/abs HTTP/1.1\nHost: localhost\nWarpline-Dtype: int8\nWarpline-Shape: 65536\n";
        List<Connection> stalled = new ArrayList<>();
        try {
            for (int i = 0; i < 500; i++) {
                stalled.add(new Connection(service));
                stalled.getLast().write(i % 5 == 0 ? head : head + "Content-Length: 65536\n\n" + "x".repeat(1000));
            }
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> service.bean(HostMemory.class).usedBytes() > 15 << 20);
            client.get("/actuator/health").expect(200);
            assertThat(client.post("/v1/ops/add", "{'a': 1, 'b': 2}").result()).isEqualTo("float64 3.0");
        } finally {
            for (Connection vanishing : stalled) {
                vanishing.close();
            }
        }
        assertThat(client.post("/v1/ops/add", "{'a': 1, 'b': 3}").result()).isEqualTo("float64 4.0");
    }

    @Test
    void tenThousandStepIdsAndScalarsAddNoSeries() throws Exception {
        IntFunction<Integer> job = number -> {
            String steps = IntStream.range(10 * number, 10 * number + 10)
                    .mapToObj(i -> "{'id': 's%d', 'op': 'add', 'a': 1, 'b': %d}".formatted(i, i))
                    .collect(Collectors.joining(","));
            assertThat(client.post("/v1/jobs", "{'steps': [" + steps + "]}").output("s" + (10 * number + 9)))
                    .isEqualTo("float64 " + (10.0 * number + 10));
            return number;
        };
        var _ = job.apply(1000);
        await().until(() -> series().toString().contains("/v1/jobs"));
        List<Meter.Id> before = series();
        assertThat(inParallel(2, 1000, job)).hasSize(1000);
        assertThat(series()).containsExactlyInAnyOrderElementsOf(before);
    }

    /** The JVM's own come and go with its collectors and threads. */
    private static List<Meter.Id> series() {
        return service.bean(MeterRegistry.class).getMeters().stream()
                .map(Meter::getId)
                .filter(id -> !id.getName().startsWith("jvm."))
                .toList();
    }

    private static byte[] counting(int first, int length) {
        ByteBuffer values = ByteBuffer.allocate(length * Integer.BYTES).order(LITTLE_ENDIAN);
        IntStream.range(first, first + length).forEach(values::putInt);
        return values.array();
    }

    private static List<Integer> inParallel(int clients, int calls, IntFunction<Integer> call)
            throws InterruptedException, ExecutionException {
        List<Integer> results = new ArrayList<>();
        try (var threads = Executors.newFixedThreadPool(clients)) {
            List<Callable<Integer>> all = IntStream.range(0, calls)
                    .<Callable<Integer>>mapToObj(i -> () -> call.apply(i))
                    .toList();
            for (Future<Integer> result : threads.invokeAll(all)) {
                results.add(result.get());
            }
        }
        return results;
    }
}

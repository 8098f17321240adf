package io.warpline.web.tensors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.executor.ExecutorPool;
import io.warpline.store.Storage;
import io.warpline.store.scratch.ScratchSpace;
import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Results that a job stores as scratch tensors stay on its device. Each tensor here is a range of int64, known by its first value. */
class HeldResultsTest {
    private static final long MIB = 1 << 20;
    private static final long PER_MIB = MIB / Long.BYTES;

    private static Service service;
    private static Client client;

    @BeforeAll
    static void start() {
        service = Service.start("--warpline.device-memory=32MB", "--warpline.cpu.devices=2");
        client = service.client();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @AfterEach
    void droppingGivesAllMemoryBack() {
        client.post("/v1/scratch/drop", "{'prefix': 'v'}").expect(200);
        await().untilAsserted(() -> {
            assertThat(service.bean(ExecutorPool.class).executors())
                    .allSatisfy(
                            device -> assertThat(device.status().usedBytes()).isZero());
            assertThat(hostBytes()).isZero();
        });
    }

    private static long hostBytes() {
        ScratchSpace space = service.bean(Storage.class).scratch().space();
        return space.memoryBytes() + space.diskBytes();
    }

    private static Reply store(String name, String op, String fields) {
        return client.post("/v1/ops/" + op, "{%s, 'store': {'name': '%s', 'durable': false}}".formatted(fields, name));
    }

    private static void storeRange(String name, long first, long mebibytes, String device) {
        store(
                        name,
                        "arange",
                        "'start': %d, 'stop': %d, 'dtype': 'int64', 'device': '%s'"
                                .formatted(first, first + mebibytes * PER_MIB, device))
                .expect(200);
    }

    private static long[] fetch(String path) {
        LongBuffer values = ByteBuffer.wrap(client.get("/v1/tensors/" + path + "format=raw")
                        .expect(200)
                        .body())
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer();
        long[] array = new long[values.remaining()];
        values.get(array);
        return array;
    }

    private static void assertRange(String name, long first, long mebibytes) {
        assertThat(fetch(name + "?"))
                .isEqualTo(LongStream.range(first, first + mebibytes * PER_MIB).toArray());
    }

    @Test
    void aChainOfJobsNeverTouchesTheHost() {
        storeRange("v", 0, 2, "cpu:1");
        for (int round = 0; round < 20; round++) {
            Reply reply = store("v", "add", "'a': 'v', 'b': 1").expect(200);
            assertThat(reply.header("Warpline-Device")).isEqualTo("cpu:1");
            assertThat(hostBytes()).isZero();
        }

        assertThat(client.get("/actuator/prometheus").text())
                .containsPattern("warpline_transferred_bytes_total\\{device=\"cpu:1\",direction=\"upload\"} 0.0");
        assertRange("v", 20, 2);
    }

    @Test
    void aHeldResultIsReadAndChangedAsAnyTensorIs() {
        storeRange("v", 0, 9, "cpu");
        long end = 9 * PER_MIB;
        assertRange("v", 0, 9);
        assertThat(fetch("v?rows=%d:%d&".formatted(8 * PER_MIB - 1, 8 * PER_MIB + 1)))
                .containsExactly(8 * PER_MIB - 1, 8 * PER_MIB);
        assertThat(client.post("/v1/ops/max", "{'x': 'v', 'device': 'cpu:1'}").result())
                .contains("" + (end - 1));
        assertThat(client.post("/v1/ops/max", "{'x': 'v', 'device': 'cpu'}").result())
                .contains("" + (end - 1));

        client.post("/v1/tensors/v/rows", "[-7]").expect(200);
        assertThat(client.post("/v1/ops/min", "{'x': 'v', 'device': 'cpu'}").result())
                .contains("-7");
        assertThat(fetch("v?rows=%d:&".formatted(end - 1))).containsExactly(end - 1, -7);
    }

    @Test
    void aJobThatNeedsTheWholeDeviceMovesThemToTheHost() {
        for (int index = 0; index < 4; index++) {
            storeRange("v" + index, index, 3, "cpu");
        }
        assertThat(hostBytes()).isZero();

        String whole = "{'stop': %d, 'dtype': 'int64', 'device': 'cpu', 'format': 'raw'}".formatted(31 * PER_MIB);
        assertThat(client.post("/v1/ops/arange", whole).expect(200).body()).hasSize((int) (31 * MIB));

        assertThat(hostBytes()).isGreaterThanOrEqualTo(12 * MIB);
        for (int index = 0; index < 4; index++) {
            assertRange("v" + index, index, 3);
        }
    }

    @Test
    void aStoreThatIsRefusedKeepsNothing() {
        storeRange("v", 5, 1, "cpu");
        client.post("/v1/jobs", """
                        {'steps': [{'id': 'a', 'op': 'add', 'a': 'v', 'b': 1}, {'id': 'b', 'op': 'take', 'x': 'a', 'indices': [99999999]}],
                         'store': {'a': {'name': 'v', 'durable': false}}}""").problem(422, "invalid_data");

        assertRange("v", 5, 1);
    }

    @Test
    void valuesSurviveManyClientsOnADeviceThatIsTooSmallForThem() throws Exception {
        try (ExecutorService threads = Executors.newFixedThreadPool(6)) {
            List<Future<?>> clients = new ArrayList<>();
            for (int seed = 0; seed < 6; seed++) {
                String name = "v" + seed;
                Random random = new Random(seed);
                clients.add(threads.submit(() -> {
                    long mebibytes = 3L + random.nextInt(10);
                    storeRange(name, 0, mebibytes, "cpu");
                    for (int round = 1; round <= 12; round++) {
                        store(name, "add", "'a': '%s', 'b': 1, 'device': 'cpu'".formatted(name))
                                .expect(200);
                        if (random.nextInt(4) == 0 || round == 12) {
                            assertRange(name, round, mebibytes);
                        }
                    }
                }));
            }
            for (Future<?> done : clients) {
                done.get();
            }
        }
    }
}

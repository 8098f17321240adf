package io.warpline.web.access;

import static org.awaitility.Awaitility.await;

import io.warpline.memory.HostMemory;
import io.warpline.web.Client;
import io.warpline.web.Connection;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two tenants and 6 MiB of host memory: room for two bodies of 2 MB, but not in one tenant's half. */
class MemorySharesTest {
    private static final int BYTES = 2_000_000;
    private static final String FLOODER = "flooder-0123456789";
    private static final String OTHER = "other-0123456789";

    private static Service service;

    @BeforeAll
    static void start() {
        service = Service.start(
                "--warpline.host-memory=6MB",
                "--warpline.auth.keys.flooder=" + FLOODER,
                "--warpline.auth.keys.other=" + OTHER);
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    private static Reply upload(String key) {
        return service.client()
                .post(
                        "/v1/ops/max",
                        new byte[BYTES],
                        "Authorization",
                        "Bearer " + key,
                        "Warpline-Dtype",
                        "uint8",
                        "Warpline-Shape",
                        "" + BYTES);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /v1/ops/max                | ``
            /v1/experiments/gpu-vs-cpu | ``
            /v2/models/max/infer       | {'inputs': [{'name': 'x', 'datatype': 'UINT8', 'shape': [2000000], 'parameters': {'binary_data_size': 2000000}}]}
            """)
    void aBodyOnAnyRouteCountsAgainstItsTenantsShare(String path, String json) throws IOException {
        HostMemory memory = service.bean(HostMemory.class);
        String layout = json.isEmpty()
                ? "Warpline-Dtype: uint8\nWarpline-Shape: " + BYTES
                : "Inference-Header-Content-Length: " + json.length();
        await().atMost(Duration.ofMinutes(1)).until(() -> memory.usedBytes() == 0);
        try (var holder = new Connection(service)) {
            holder.write("POST %s HTTP/1.1\nHost: localhost\nAuthorization: Bearer %s\n%s\nContent-Length: %d\n\n"
                            .formatted(path, FLOODER, layout, json.length() + BYTES))
                    .write(Client.json(json))
                    .write(new byte[100]);
            await().atMost(Duration.ofMinutes(1)).until(() -> memory.usedBytes() >= BYTES);

            upload(OTHER).expect(200);
            await().until(() -> memory.usedBytes() < 2 * BYTES);
            upload(FLOODER).problem(429, "memory_full");
        }
    }
}

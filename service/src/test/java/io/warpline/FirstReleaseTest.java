package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * Opens a folder that version 0.1.0 wrote before it was killed. Its idempotency keys were then made to last, and its
 * running job to be overdue. Never write that folder anew: when this fails, it is the code that must change.
 */
class FirstReleaseTest {
    @TempDir
    Path data;

    @Test
    void allThatTheFirstReleaseStoredIsStillThere() throws IOException {
        unpack(data);
        checkAService("--warpline.data-dir=" + data);
    }

    static void unpack(Path data) throws IOException {
        FileSystemUtils.copyRecursively(new ClassPathResource("written-by-0.1.0").getFilePath(), data);
        try (InputStream records = new GZIPInputStream(Files.newInputStream(data.resolve("warpline.db.gz")))) {
            Files.copy(records, data.resolve("warpline.db"));
        }
    }

    static void checkAService(String... settings) {
        withAService(FirstReleaseTest::check, settings);
    }

    static void withAService(Consumer<Client> test, String... settings) {
        String[] arguments = Stream.concat(
                        Stream.of("--server.port=0", "--warpline.jobs.retention=100000d"), Stream.of(settings))
                .toArray(String[]::new);
        try (ConfigurableApplicationContext service = SpringApplication.run(Warpline.class, arguments)) {
            test.accept(
                    new Client(() -> service.getEnvironment().getRequiredProperty("local.server.port", Integer.class)));
        }
    }

    static void check(Client client) {
        checkTensors(client);
        checkJobs(client);
    }

    private static void checkTensors(Client client) {
        JsonNode retried = client.post("/v1/tensors/matrix/rows", "[[5,6]]", "Idempotency-Key", "append")
                .json();
        assertThat(retried.get("version").asLong()).isEqualTo(1798198311022387L);
        assertThat(client.get("/v1/tensors/matrix").text())
                .isEqualTo("{\"dtype\":\"float32\",\"shape\":[3,2],\"data\":[[-1.0,-2.0],[3.0,4.0],[5.0,6.0]]}");
        assertThat(client.get("/v1/tensors/scalar").text())
                .isEqualTo("{\"dtype\":\"bfloat16\",\"shape\":[],\"data\":1.5}");
        client.get("/v1/tensors/pinned").expect(404);
    }

    private static void checkJobs(Client client) {
        String succeeded = client.post(
                        "/v1/ops/add", "{'a':'matrix','b':1}", "Prefer", "respond-async", "Idempotency-Key", "sum")
                .header("Warpline-Job");
        assertThat(succeeded).isEqualTo("01MAPFHEH4Y9FAK245Q6PBBWH6");
        assertThat(finish(client, succeeded).at("/outputs/result/data"))
                .hasToString("[[0.0,-1.0],[4.0,5.0],[6.0,7.0]]");

        JsonNode failed = finish(client, "01MAPFHHJ1RQPFE0MCVJ7ZZQEY");
        assertThat(failed.at("/error/code").asString()).isEqualTo("invalid_data");
        JsonNode running = finish(client, "01MAPFHMHGM55V8H9A90Y1Z2RA");
        assertThat(running.at("/error/code").asString()).isEqualTo("timeout");
        JsonNode queued = finish(client, "01MAPFHMK4Z9E3FBR0WFC7C3N1");
        assertThat(queued.at("/outputs/z/data")).hasToString("[9007199254740994,7]");
        assertThat(client.get("/v1/tensors/result").json().get("data")).hasToString("[9007199254740994]");
    }

    private static JsonNode finish(Client client, String id) {
        return client.get("/v1/jobs/" + id + "?wait=60").expect(200).json();
    }
}

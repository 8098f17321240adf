package io.warpline;

import static io.warpline.web.Client.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.store.ClusterLocation;
import io.warpline.web.Client;
import io.warpline.web.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What an operator's mistakes do to real processes of a cluster. */
class ClusterMishapsIT {
    private static final Path FAKETIME = Path.of("/usr/lib/x86_64-linux-gnu/faketime/libfaketime.so.1");
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private ServiceProcess start(ClusterLocation place, Map<String, String> environment)
            throws IOException, InterruptedException {
        return ServiceProcess.start(folder, environment, place.settings("-XX:TieredStopAtLevel=1"));
    }

    private static Client clientOf(ServiceProcess instance) {
        return new Client(() -> instance.url().getPort());
    }

    private static Reply appendOnce(Client client) {
        return client.post("/v1/tensors/x/rows", "[2]", "Idempotency-Key", "once")
                .expect(200);
    }

    private static String finishedJob(Client client) {
        String job = client.post("/v1/ops/sum?x=x&timeout=600", "", "Prefer", "respond-async")
                .expect(202)
                .header("Location");
        assertThat(client.get(job + "?wait=60").result()).isEqualTo("float64 3.0");
        return job;
    }

    @Test
    void anInstanceWhoseClockIsADayAheadExpiresNothingAndRepeatsNothing() throws Exception {
        assumeTrue(Files.exists(FAKETIME), "needs Debian's libfaketime");
        ClusterLocation place = new ClusterLocation();
        Map<String, String> dayAhead = Map.of(
                "LD_PRELOAD", FAKETIME.toString(),
                "FAKETIME", "+25h",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                "FAKETIME_FORCE_MONOTONIC_FIX", "0");
        try (ServiceProcess right = start(place, Map.of());
                ServiceProcess wrong = start(place, dayAhead)) {
            Client client = clientOf(right);
            Client ahead = clientOf(wrong);
            String date = ahead.get("/actuator/health").header("Date");
            assertThat(ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME))
                    .isAfter(ZonedDateTime.now(ZoneOffset.UTC).plusDays(1));
            client.send("PUT", "/v1/tensors/x?ttl=3600", json("[1]")).expect(201);
            appendOnce(client);
            String first = finishedJob(client);
            right.close();

            appendOnce(ahead);
            String second = finishedJob(ahead);
            JsonNode written =
                    ahead.send("PUT", "/v1/tensors/y", json("[1]")).expect(201).json();

            assertThat(ahead.get("/v1/tensors/x").expect(200).json().get("data"))
                    .hasToString("[1.0,2.0]");
            for (JsonNode time : List.of(
                    written.get("updatedAt"),
                    ahead.get(first).expect(200).json().get("finishedAt"),
                    ahead.get(second).expect(200).json().get("finishedAt"))) {
                assertThat(Instant.parse(time.asString())).isCloseTo(Instant.now(), within(10, ChronoUnit.MINUTES));
            }
        }
    }

    @Test
    void aRestoreUnderARunningInstanceStopsItUntilATakeoverAndUndoesTheDevicesCopy() throws Exception {
        ClusterLocation place = new ClusterLocation().withNewDatabase();
        try (ServiceProcess instance = start(place, Map.of())) {
            Client client = clientOf(instance);
            client.send("PUT", "/v1/tensors/x", json("[1, 1]")).expect(201);
            Path dump = place.dump(folder.resolve("dump"));
            client.send("PATCH", "/v1/tensors/x/rows", json("{'indices': [0], 'values': [100]}"))
                    .expect(200);
            assertThat(client.post("/v1/ops/sum?x=x", "").result()).isEqualTo("float64 101.0");

            // The restore may lose a deadlock with the instance's background work.
            await().atMost(PATIENCE).untilAsserted(() -> place.restore(dump));
            client.post("/v1/tensors/x/rows", "[1]").problem(503, "storage_unavailable", "database");
            await().atMost(PATIENCE).until(() -> instance.output().contains("warpline takeover"));
            assertThat(CopyCommand.run(place.settings("takeover"))).isZero();
            await().atMost(PATIENCE).until(() -> client.get("/v1/tensors/x").status() == 200);

            client.post("/v1/tensors/x/rows", "[1]").expect(200);
            assertThat(client.post("/v1/ops/sum?x=x", "").result()).isEqualTo("float64 3.0");
        }
    }
}

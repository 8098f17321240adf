package io.warpline.monitor;

import static io.warpline.monitor.SpanReceiver.id;
import static io.warpline.web.Client.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import io.warpline.ServiceProcess;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar as a pod runs it: with its keys in files, a quota, and a collector for its spans. */
class ObservedServiceIT {
    private static final String KEY = "s3cret-of-the-search-team";
    private static final String MONITOR_KEY = "s3cret-of-the-monitor";
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static Path secrets;
    private static SpanReceiver receiver;
    private static ServiceProcess service;
    private static List<String> startLines;

    private final Client client = new Client(() -> service.url().getPort());

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        secrets = Files.createDirectory(folder.resolve("secrets"));
        Files.writeString(secrets.resolve("warpline.auth.keys.search"), KEY + "\n");
        Files.writeString(secrets.resolve("warpline.auth.monitor-key"), MONITOR_KEY + "\n");
        receiver = new SpanReceiver();
        service = ServiceProcess.start(
                folder,
                Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.url()),
                "-XX:TieredStopAtLevel=1",
                "--spring.config.import=configtree:" + secrets + "/",
                "--warpline.limits.storage-quota=1MB",
                "--management.opentelemetry.tracing.export.schedule-delay=100ms");
        startLines = service.output()
                .lines()
                .filter(line -> line.matches("\\d{4}-.*"))
                .toList();
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
        receiver.close();
        assertThat(service.output() + receiver.spans).doesNotContain("s3cret", "424242");
        assertThat(receiver.paths).containsOnly("/v1/traces");
        assertThat(receiver.spans).noneMatch(span -> span.getName().contains("actuator"));
    }

    private static String[] from(String callersSpan, String... more) {
        String traceparent = "00-" + TRACE + "-" + callersSpan + "-01";
        return Stream.concat(Stream.of("Authorization", "Bearer " + KEY, "traceparent", traceparent), Stream.of(more))
                .toArray(String[]::new);
    }

    private static String attribute(Span span, String key) {
        return span.getAttributesList().stream()
                .filter(attribute -> attribute.getKey().equals(key))
                .map(attribute -> attribute.getValue().getStringValue())
                .findFirst()
                .orElse(null);
    }

    private static void assertHasPhasesAndKernel(String callersSpan, String job) {
        Span request = receiver.child(id(callersSpan), "http post");
        Span run = receiver.child(request.getSpanId(), "run sum");
        Span compute = receiver.child(run.getSpanId(), "compute");
        Span kernel = receiver.child(compute.getSpanId(), "kernel ");

        assertThat(attribute(run, "warpline.job")).isEqualTo(job);
        assertThat(attribute(run, "warpline.tenant")).isEqualTo("search");
        assertThat(receiver.child(run.getSpanId(), "decode").getStartTimeUnixNano())
                .isEqualTo(run.getStartTimeUnixNano());
        assertThat(kernel.getTraceId()).isEqualTo(id(TRACE));
        assertThat(kernel.getEndTimeUnixNano()).isBetween(run.getStartTimeUnixNano(), run.getEndTimeUnixNano());
    }

    @Test
    void theStartSaysLittleButItsDevicesDataAndUrl() {
        assertThat(startLines).hasSizeLessThanOrEqualTo(6);
        assertThat(String.join("\n", startLines))
                .containsPattern("The CPU serves|Jobs run on")
                .contains("kept in " + secrets.resolveSibling("data"), "is ready at " + service.url());
    }

    @Test
    void aWaitingJobsPhasesAndKernelsAreSpansOfItsCallersTrace() {
        String job = client.post("/v1/ops/sum", "{'x': [424242, 2]}", from("00000000000000a1"))
                .expect(200)
                .header("Warpline-Job");

        assertHasPhasesAndKernel("00000000000000a1", job);
    }

    @Test
    void soAreABackgroundJobs() {
        String job = client.post("/v1/ops/sum", "{'x': [1, 2]}", from("00000000000000a2", "Prefer", "respond-async"))
                .expect(202)
                .header("Warpline-Job");

        assertHasPhasesAndKernel("00000000000000a2", job);
        awaitLine("Background job succeeded tenant=search job=" + job + " trace_id=" + TRACE);
    }

    @Test
    void aFailedJobIsAFailedSpanAndALine() {
        String job = client.post("/v1/ops/astype?dtype=int8", "{'x': [424242.5]}", from("00000000000000a3"))
                .expect(422)
                .header("Warpline-Job");

        Span run = receiver.child(receiver.child(id("00000000000000a3"), "http").getSpanId(), "run astype");
        assertThat(run.getStatus().getCode()).isEqualTo(Status.StatusCode.STATUS_CODE_ERROR);
        assertThat(attribute(run, "error.type")).isEqualTo("invalid_data");
        awaitLine("Failed POST /v1/ops/astype tenant=search job=" + job + " code=invalid_data trace_id=" + TRACE);
    }

    @Test
    void aNewFileOfKeysTakesEffectAndARefusedKeyIsLogged() throws IOException {
        String[] key = {"Authorization", "Bearer s3cret-of-the-new-team"};
        client.get("/v1/tensors", key).expect(401);
        awaitLine("Access refused code=unauthorized trace_id=");

        Files.writeString(secrets.resolve("warpline.auth.keys.new-team"), "s3cret-of-the-new-team");

        await().atMost(PATIENCE).until(() -> client.get("/v1/tensors", key).status() == 200);
        assertThat(metric("warpline_tenant_device_seconds_total{tenant=\"new-team\"}"))
                .isZero();
        assertThat(metric("warpline_tenant_stored_bytes{tenant=\"new-team\"}")).isZero();
    }

    @Test
    void theScrapeHasEachTenantsStorageAndDeviceTimeWhichCountsFailedJobs() {
        String deviceSeconds = "warpline_tenant_device_seconds_total{tenant=\"search\"}";
        client.send("PUT", "/v1/tensors/kept", json("[" + "1,".repeat(9_999) + "1]"), from("00000000000000a4"))
                .expect(201);
        await().atMost(PATIENCE).until(() -> {
            double before = metric(deviceSeconds);
            client.post("/v1/jobs", LongJob.document(900, ", 'timeout': 0.5"), from("00000000000000a5"))
                    .expect(504);
            return metric(deviceSeconds) > before;
        });

        assertThat(metric("warpline_tenant_stored_bytes{tenant=\"search\"}")).isBetween(80_000.0, 90_000.0);
        assertThat(metric("warpline_tenant_quota_bytes{tenant=\"search\"}")).isEqualTo(1 << 20);
        assertThat(metric("warpline_background_jobs{status=\"queued\"}")).isZero();
        assertThat(metric("warpline_database_up")).isOne();
    }

    private double metric(String series) {
        return client.get("/actuator/prometheus", "Authorization", "Bearer " + MONITOR_KEY)
                .text()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow();
    }

    private static void awaitLine(String text) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(service.output()).contains(text));
    }
}

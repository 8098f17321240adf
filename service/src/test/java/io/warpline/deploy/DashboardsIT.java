package io.warpline.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.warpline.Installed;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What is in deploy/ asks only for series that the service has. */
class DashboardsIT {
    private static final Path DASHBOARD = Path.of("../deploy/grafana/dashboards/warpline.json");
    private static final String GPU_READING = "DCGM_";
    private static final String TENANT_KEY = "a-key-of-the-tenant";
    private static final String MONITOR_KEY = "a-key-of-the-monitor";

    /** Label lists and ranges, whose words name no series. */
    private static final Pattern CLAUSE = Pattern.compile("\\b(by|without|on|ignoring) \\(.*?\\)|\\[\\w+]");
    /** A name that is no function's, with its label matchers. */
    private static final Pattern SELECTOR = Pattern.compile("\\b[a-zA-Z_]\\w*+(?!\\s*\\()(\\{.*?})?");

    @TempDir
    Path folder;

    @Test
    void everyQueryAndEverySeriesOfAnAlertHasDataFromAServiceWithKeys() throws IOException {
        Installed.require("prometheus");
        try (var service = Service.start(
                        "--warpline.auth.keys.search=" + TENANT_KEY,
                        "--warpline.auth.monitor-key=" + MONITOR_KEY,
                        "--warpline.limits.storage-quota=1GB");
                var prometheus = new Prometheus(folder, service.port(), MONITOR_KEY)) {
            List<String> queries = queries(prometheus)
                    .filter(query -> !query.contains(GPU_READING))
                    .toList();
            assertThat(queries).contains("up{job=\"warpline\"}", "warpline_device_lanes{job=\"warpline\"}");
            Client client = service.client();
            String[] key = {"Authorization", "Bearer " + TENANT_KEY};
            client.post("/v1/jobs", LongJob.document(900, ", 'timeout': 0.2"), key)
                    .expect(504);

            // A rate needs jobs between two scrapes.
            awaitAnswers(
                    prometheus,
                    queries,
                    () -> client.post("/v1/ops/sum", "{'x': [1, 2]}", key).expect(200));
        }
    }

    @Test
    void thoseOnGpuReadingsHaveDataFromAScrapeOfAnH100() throws IOException {
        byte[] scrape = Files.readAllBytes(Path.of("src/test/resources/h100-scrape.prom"));
        HttpServer host = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        host.createContext("/actuator/prometheus", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
                exchange.sendResponseHeaders(200, scrape.length);
                exchange.getResponseBody().write(scrape);
            }
        });
        host.start();
        try (var prometheus = new Prometheus(folder, host.getAddress().getPort(), MONITOR_KEY)) {
            List<String> queries = queries(prometheus)
                    .filter(query -> query.contains(GPU_READING))
                    .toList();
            assertThat(queries).contains("DCGM_FI_DEV_GPU_TEMP{job=\"warpline\"}");

            awaitAnswers(prometheus, queries, () -> {});
        } finally {
            host.stop(0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker-compose.yml", "docker-compose.cpu.yml"})
    void composeGivesPrometheusTheMonitorKeyAndNoOther(String file) throws Exception {
        JsonNode project =
                compose(file, "WARPLINE_AUTH_KEYS_SEARCH=" + TENANT_KEY, "WARPLINE_AUTH_MONITOR_KEY=" + MONITOR_KEY);

        assertThat(project.at("/services/warpline/environment").toString()).contains(TENANT_KEY, MONITOR_KEY);
        assertThat(keyOfPrometheus(project)).isEqualTo(MONITOR_KEY);
        assertThat(project.at("/services/prometheus").toString()).doesNotContain(TENANT_KEY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker-compose.yml", "docker-compose.cpu.yml"})
    void composeRunsTheImageForItsPlatformOnAReadOnlyRoot(String file) throws Exception {
        JsonNode service = compose(file).at("/services/warpline");

        assertThat(service.get("platform").asString()).isEqualTo("linux/amd64");
        assertThat(service.get("read_only").asBoolean()).isTrue();
        assertThat(service.get("tmpfs")).hasToString("[\"/tmp:exec\"]");
    }

    @Test
    void composeScrapesAServiceWithNoKeys() throws Exception {
        String key = keyOfPrometheus(compose("docker-compose.cpu.yml"));
        try (var prometheus = new Prometheus(folder, Service.shared().port(), key)) {
            awaitAnswers(prometheus, List.of("warpline_device_up"), () -> {});
        }
    }

    @Test
    void everyAlertHasATestThatPromtoolPasses() throws Exception {
        Path tests = Prometheus.SETTINGS.resolve("alerts.test.yml");
        Process promtool = new ProcessBuilder(
                        Installed.require("promtool").toString(), "test", "rules", tests.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);

        assertThat(promtool.waitFor()).as(output).isZero();
        assertThat(named("- alertname: ", tests))
                .isNotEmpty()
                .hasSameElementsAs(named("- alert: ", Prometheus.SETTINGS.resolve("alerts.yml")));
    }

    /** A Compose file as Compose reads it, from a copy that has these lines in its .env. */
    private JsonNode compose(String file, String... environment) throws Exception {
        String program =
                Installed.require("docker-compose", "--version", "2.24").toString();
        Path copy = Files.createDirectories(folder.resolve("project/deploy")).getParent();
        for (String part : List.of("docker-compose.yml", "docker-compose.cpu.yml", "deploy/compose.yml")) {
            Files.copy(Path.of("..", part), copy.resolve(part));
        }
        Files.write(copy.resolve(".env"), List.of(environment));
        Process compose = new ProcessBuilder(program, "--file", file, "config", "--format", "json")
                .directory(copy.toFile())
                .start();
        byte[] output = compose.getInputStream().readAllBytes();
        String errors = new String(compose.getErrorStream().readAllBytes(), UTF_8);
        assertThat(compose.waitFor()).as(errors).isZero();
        return JsonMapper.shared().readTree(output);
    }

    private static String keyOfPrometheus(JsonNode project) {
        JsonNode mount = project.at("/services/prometheus/configs/0");
        assertThat(mount.get("target").asString()).isEqualTo(Prometheus.KEY_FILE);
        return project.at("/configs/" + mount.get("source").asString() + "/content")
                .asString();
    }

    private static List<String> named(String key, Path file) throws IOException {
        return Pattern.compile(key + "(\\w+)")
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static void awaitAnswers(Prometheus prometheus, List<String> queries, Runnable work) {
        await().atMost(Prometheus.PATIENCE).pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            work.run();
            assertThat(queries.stream().filter(query -> !prometheus.answers(query)))
                    .as("queries with no data")
                    .isEmpty();
        });
    }

    /** The dashboard's queries as Grafana would send them, and each selector of the rules that Prometheus loaded. */
    private static Stream<String> queries(Prometheus prometheus) {
        JsonNode dashboard = JsonMapper.shared().readTree(DASHBOARD);
        Stream<String> panels = dashboard.findValuesAsString("expr").stream()
                .map(query -> query.replace("$instance", ".+").replace("$__rate_interval", "1m"));
        Stream<String> variables = dashboard.get("templating").findValuesAsString("query").stream()
                .map(query -> query.replaceFirst("label_values\\((.+), (\\w+)\\)", "$1{$2!=\"\"}"));
        Stream<String> selectors = prometheus.get("/api/v1/rules").findValuesAsString("query").stream()
                .flatMap(rule ->
                        SELECTOR.matcher(CLAUSE.matcher(rule).replaceAll("")).results())
                .map(MatchResult::group);
        return Stream.of(panels, variables, selectors)
                .flatMap(queries -> queries)
                .distinct();
    }
}

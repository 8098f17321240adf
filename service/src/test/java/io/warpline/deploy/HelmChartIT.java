package io.warpline.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.Installed;
import io.warpline.store.ClusterLocation;
import io.warpline.store.ExternalServer;
import io.warpline.store.cluster.Cluster;
import io.warpline.web.Client;
import io.warpline.web.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Lints and renders the chart, and starts the service with the files that its pod would have. */
class HelmChartIT {
    private static final String CHART = "../deploy/helm/warpline";
    private static final String TENANT_KEY = "a-key-of-the-tenant";
    private static final String MONITOR_KEY = "a-key-of-the-monitor";
    private static final String CLUSTER = "cluster.enabled=true,cluster.database.host=db,cluster.bucket.name=blobs";
    private static final String POD = "/spec/template/spec";

    private record Ended(int code, String output, String errors) {}

    @TempDir
    Path folder;

    private Ended run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(Installed.require(program).toString());
        Path errors = folder.resolve("errors");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().put("KUBECONFIG", folder.resolve("no-cluster").toString());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Ended(process.onExit().join().exitValue(), output, Files.readString(errors));
    }

    private String succeed(String program, String... arguments) throws IOException {
        Ended ended = run(program, arguments);
        assertThat(ended.code()).as("%s", ended).isZero();
        return ended.output();
    }

    /** The objects of a release by their kind and name, such as {@code Service/warpline}. */
    private Map<String, JsonNode> render(String option, String values) throws IOException {
        succeed("helm", "lint", "--strict", CHART, option, values);
        String documents = succeed("helm", "template", "warpline", CHART, "--namespace", "gpu", option, values);
        Map<String, JsonNode> objects = new HashMap<>();
        StreamSupport.stream(new Yaml().loadAll(documents).spliterator(), false)
                .filter(Objects::nonNull)
                .<JsonNode>map(JsonMapper.shared()::valueToTree)
                .forEach(it -> objects.put(
                        it.get("kind").asString() + "/"
                                + it.at("/metadata/name").asString(),
                        it));
        return objects;
    }

    private static JsonNode container(Map<String, JsonNode> release) {
        return release.get("Deployment/warpline").at(POD + "/containers/0");
    }

    private static String settings(Map<String, JsonNode> release) {
        return release.get("ConfigMap/warpline").at("/data/application.yaml").asString();
    }

    /** Lays out the pod's mounts in the test's folder, and starts the service on them. */
    private Service startAsThePod(Map<String, JsonNode> release, Map<String, String> moreSecrets) throws IOException {
        Map<String, Path> mounts = new HashMap<>();
        for (JsonNode mount : container(release).get("volumeMounts")) {
            mounts.put(
                    mount.get("name").asString(),
                    Files.createDirectories(
                            Path.of(folder + mount.get("mountPath").asString())));
        }
        Files.writeString(mounts.get("settings").resolve("application.yaml"), settings(release));
        Map<String, String> secrets = new HashMap<>(moreSecrets);
        secrets.put("warpline.auth.keys.search", TENANT_KEY);
        secrets.put(scrape(release).at("/authorization/credentials/key").asString(), MONITOR_KEY);
        for (var secret : secrets.entrySet()) {
            Files.writeString(mounts.get("secrets").resolve(secret.getKey()), secret.getValue());
        }
        JsonNode files = container(release).at("/env/0");
        assertThat(files.get("name").asString()).isEqualTo("SPRING_CONFIG_IMPORT");
        return Service.start(
                "--spring.config.import=" + files.get("value").asString().replace(":/", ":" + folder + "/"),
                "--warpline.require-gpu=false");
    }

    private static JsonNode scrape(Map<String, JsonNode> release) {
        return release.get("PodMonitor/warpline").at("/spec/podMetricsEndpoints/0");
    }

    /** Passes the probes, and gives what Prometheus would scrape. */
    private static String probeAndScrape(Map<String, JsonNode> release, Client client) {
        for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            client.get(container(release).at("/" + probe + "/httpGet/path").asString())
                    .expect(200);
        }
        return client.get(scrape(release).get("path").asString(), "Authorization", "Bearer " + MONITOR_KEY)
                .expect(200)
                .text();
    }

    private static String inTheGuide(String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(Path.of("../docs/guides/kubernetes.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    @Test
    void theGuideLeadsFromTheChartToItsFirstAlert() throws IOException {
        Path values = Files.writeString(folder.resolve("values.yaml"), inTheGuide("(?s)```yaml\n(.*?)```"));
        Map<String, JsonNode> release = render("--values", values.toString());
        String job = scrape(release).at("/relabelings/0/replacement").asString();
        String rules = release.get("PrometheusRule/warpline").get("spec").toString();
        String call = inTheGuide("'localhost:8080(/v1/ops/arange.*?)'");
        String summary = inTheGuide("(?s)it fires, with \"(.*?)\"").replace('\n', ' ');
        String[] key = {"Authorization", "Bearer " + TENANT_KEY};

        try (Service service = startAsThePod(release, Map.of());
                Prometheus prometheus = new Prometheus(folder, service.port(), MONITOR_KEY, job, rules)) {
            Supplier<String> alerts = () -> prometheus.get("/api/v1/alerts").toString();
            probeAndScrape(release, service.client());
            service.client().post(call, "").expect(401);

            service.client().post(call, "", key).expect(200);
            await().atMost(Prometheus.PATIENCE)
                    .untilAsserted(() -> assertThat(alerts.get()).contains("WarplineQuotaNearlyFull", summary));

            service.client()
                    .send("DELETE", "/v1/tensors/filler", new byte[0], key)
                    .expect(204);
            await().atMost(Prometheus.PATIENCE)
                    .untilAsserted(() -> assertThat(alerts.get()).doesNotContain("WarplineQuotaNearlyFull"));
        }
    }

    @Test
    void oneInstanceHasAGpuAVolumeThatIsKeptAndAReadOnlyRoot() throws IOException {
        Map<String, JsonNode> release = render("--set", "runtimeClassName=nvidia");
        JsonNode deployment = release.get("Deployment/warpline");

        assertThat(deployment.at("/spec/strategy/type").asString()).isEqualTo("Recreate");
        assertThat(deployment.at(POD + "/runtimeClassName").asString()).isEqualTo("nvidia");
        assertThat(container(release).at("/resources/limits"))
                .hasToString("{\"memory\":\"32Gi\",\"nvidia.com/gpu\":1}");
        assertThat(container(release)
                        .at("/securityContext/readOnlyRootFilesystem")
                        .asBoolean())
                .isTrue();
        assertThat(settings(release)).contains("require-gpu: true");
        assertThat(release.get("PersistentVolumeClaim/warpline")
                        .at("/metadata/annotations")
                        .toString())
                .contains("keep");
    }

    @Test
    void aClusterRollsOnePodAtATimeAndVerifiesItsDatabase() throws IOException {
        Map<String, JsonNode> release =
                render("--set", CLUSTER + ",cluster.database.caSecret=ca,monitoring.enabled=false");

        assertThat(release.keySet())
                .containsExactlyInAnyOrder(
                        "Deployment/warpline",
                        "ConfigMap/warpline",
                        "Service/warpline",
                        "ServiceAccount/warpline",
                        "PodDisruptionBudget/warpline");
        assertThat(release.get("Deployment/warpline")
                        .at("/spec/strategy/rollingUpdate/maxUnavailable")
                        .asInt())
                .isOne();
        assertThat(settings(release)).contains("sslmode=verify-full&sslrootcert=/etc/warpline/database/ca.crt");
        assertThat(container(release).findValuesAsString("mountPath")).contains("/etc/warpline/database");
    }

    @Test
    void aClustersPodJoinsItsDatabaseAndBucket() throws IOException {
        ClusterLocation place = new ClusterLocation().withNewDatabase();
        Cluster.S3 bucket = place.cluster().bucket();
        Map<String, JsonNode> release = render(
                "--set",
                String.join(
                        ",cluster.",
                        "gpus=0",
                        "enabled=true",
                        "database.host=127.0.0.1",
                        "database.port=" + ExternalServer.POSTGRES.port(),
                        "database.name=" + place.databaseName(),
                        "database.sslMode=disable",
                        "bucket.name=" + bucket.name(),
                        "bucket.endpoint=" + bucket.endpoint()));
        Map<String, String> secrets = Map.of(
                "warpline.cluster.database.password", ExternalServer.SECRET,
                "warpline.cluster.bucket.access-key", bucket.accessKey(),
                "warpline.cluster.bucket.secret-key", bucket.secretKey());

        try (Service service = startAsThePod(release, secrets)) {
            service.client()
                    .post("/v1/ops/abs?store=x", "{'x': 1}", "Authorization", "Bearer " + TENANT_KEY)
                    .expect(200);

            assertThat(probeAndScrape(release, service.client())).contains("warpline_database_up 1.0");
            assertThat(place.files()).hasSize(1);
        }
        assertThat(container(release).toString())
                .contains("NVIDIA_VISIBLE_DEVICES")
                .doesNotContain("nvidia.com/gpu");
    }

    @Test
    void theAlertsWatchThisReleaseAloneAndTheDashboardIsWhole() throws IOException {
        Map<String, JsonNode> release = render("--set", CLUSTER);
        JsonNode rules = release.get("PrometheusRule/warpline").get("spec");
        String job = "job=\"" + scrape(release).at("/relabelings/0/replacement").asString() + "\"";

        succeed(
                "promtool",
                "check",
                "rules",
                Files.writeString(folder.resolve("rules"), rules.toString()).toString());
        assertThat(rules.findValuesAsString("expr")).isNotEmpty().allMatch(rule -> rule.contains(job));
        assertThat(release.get("PrometheusRule/warpline")
                        .at("/metadata/labels/release")
                        .asString())
                .isEqualTo("kube-prometheus-stack");
        assertThat(release.get("ConfigMap/warpline-dashboard")
                        .at("/data/warpline.json")
                        .asString())
                .isEqualToIgnoringWhitespace(Files.readString(Path.of("../deploy/grafana/dashboards/warpline.json")));
    }

    @ParameterizedTest
    @CsvSource({"cluster.enabled=true, cluster.bucket.name", "gpu=2, gpu", "cluster.database.sslMode=prefer, sslMode"})
    void aMissingOrMisspeltValueIsNamed(String values, String named) throws IOException {
        Ended ended = run("helm", "template", CHART, "--set", values);

        assertThat(ended.code()).isOne();
        assertThat(ended.errors()).contains(named);
    }
}

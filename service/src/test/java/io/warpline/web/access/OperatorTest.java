package io.warpline.web.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.webhook.Receiver;
import io.warpline.web.Client;
import io.warpline.web.Contract;
import io.warpline.web.LongJob;
import io.warpline.web.Reply;
import io.warpline.web.Route;
import io.warpline.web.Service;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Usage, and what the operator's key opens. One tenant is itself called operator, and gains nothing by that. */
class OperatorTest {
    private static final String OPERATOR = key("the-operator");

    private static Service service;
    private static Contract contract;

    private static String key(String tenant) {
        return tenant + "-0123456789abcdef";
    }

    @BeforeAll
    static void start() {
        Stream<String> keys = Stream.of("metered", "operator", "risk")
                .map(tenant -> "--warpline.auth.keys." + tenant + "=" + key(tenant));
        Stream<String> others = Stream.of(
                "--warpline.auth.operator-key=" + OPERATOR,
                "--warpline.limits.storage-quota=1MB",
                "--warpline.webhooks.secrets.risk=" + Receiver.SECRET,
                "--management.endpoints.web.exposure.include=env,prometheus,devices",
                "--management.endpoint.env.show-values=always");
        service = Service.start(Stream.concat(keys, others).toArray(String[]::new));
        contract = new Contract(service.client());
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    private static Reply call(String key, String method, String path, String body) {
        return service.client().send(method, path, Client.json(body), "Authorization", "Bearer " + key);
    }

    private static JsonNode get(String key, String path) {
        Reply reply = call(key, "GET", path, "").expect(200);
        contract.checkReply("GET", path.replaceFirst("\\?.*", "").replaceFirst("jobs/.*", "jobs/{id}"), reply);
        return reply.json();
    }

    private static String submit(String tenant, String path, String body) {
        return service.client()
                .post(path, body, "Authorization", "Bearer " + key(tenant), "Prefer", "respond-async")
                .expect(202)
                .header("Warpline-Job");
    }

    /** A sum over the days, since a test may run through midnight. */
    private static double total(JsonNode usage, String member) {
        return usage.get("days")
                .valueStream()
                .mapToDouble(day -> day.get(member).asDouble())
                .sum();
    }

    @Test
    void usageCountsATenantsJobsAndBodiesAndOutlastsARestart() {
        String key = key("metered");
        assertThat(get(key, "/v1/usage").get("days")).isEmpty();
        int bytesOut = call(key, "PUT", "/v1/tensors/x", "[1, 2]").expect(201).body().length
                + call(key, "POST", "/v1/ops/abs?x=x&format=npy", "")
                        .expect(200)
                        .body()
                        .length
                + call(key, "POST", "/v2/models/eye/infer", "{'parameters': {'n': 1}}")
                        .expect(200)
                        .body()
                        .length
                + call(key, "POST", "/v1/ops/abs?dryRun", "[1]").expect(200).body().length
                + call(key, "POST", "/v1/ops/abs?x=nothing", "").expect(422).body().length;
        call(key, "GET", "/actuator/devices", "").expect(200);
        call(key("risk"), "POST", "/v1/ops/abs", "[1]").expect(200);

        service.restart();

        JsonNode usage = get(key, "/v1/usage");
        assertThat(usage.get("tenant").asString()).isEqualTo("metered");
        assertThat(total(usage, "jobs")).isEqualTo(2);
        assertThat(total(usage, "deviceSeconds")).isPositive();
        assertThat(total(usage, "bytesIn")).isEqualTo("[1, 2]{'parameters': {'n': 1}}[1]".length());
        assertThat(total(usage, "bytesOut")).isEqualTo(bytesOut);
        assertThat(usage.get("storedBytes").asLong()).isBetween(16L, 2048L);
        assertThat(usage.get("quotaBytes").asLong()).isEqualTo(1 << 20);
        assertThat(get(key, "/v1/usage?to=2020-01-31").get("days")).isEmpty();

        assertThat(get(OPERATOR, "/v1/usage?tenant=metered").get("days")).isEqualTo(usage.get("days"));
        JsonNode all = get(OPERATOR, "/v1/usage");
        assertThat(all.get("tenants").findValuesAsString("tenant"))
                .contains("metered", "risk")
                .isSorted();
        assertThat(total(all, "jobs"))
                .isEqualTo(all.get("tenants")
                        .valueStream()
                        .mapToDouble(it -> total(it, "jobs"))
                        .sum());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/usage?from=2026-02-30               | a date such as
            /v1/usage?from=2026-02-02&to=2026-02-01 | is after
            /v1/usage?from=2020-01-01&to=2026-01-01 | up to 366
            /v1/usage?tenant=risk                   | no field
            /v1/jobs?tenant=risk                    | no field
            """)
    void aBadQueryIsRefusedAndATenantCannotNameAnother(String path, String phrase) {
        call(key("operator"), "GET", path, "").problem(422, "invalid_argument", phrase);
    }

    @Test
    void theOperatorSeesEveryTenantsJobsAndNoneOfTheirData() {
        String succeeded = submit("risk", "/v1/ops/abs?name=seen", "[424242]");
        String failed = submit("operator", "/v1/jobs?name=seen", """
                {'steps': [{'id': 'i', 'op': 'abs', 'x': {'dtype': 'int64', 'data': [424242]}},
                           {'id': 'secret', 'op': 'take', 'x': [1], 'indices': 'i'}]}""");

        assertThat(get(key("operator"), "/v1/jobs/" + failed + "?wait=60")
                        .at("/error/detail")
                        .asString())
                .contains("index");
        JsonNode done = get(OPERATOR, "/v1/jobs/" + succeeded + "?wait=60");
        JsonNode error = get(OPERATOR, "/v1/jobs/" + failed).get("error");
        JsonNode listed = get(OPERATOR, "/v1/jobs?name=seen");

        assertThat(done.propertyNames())
                .contains("tenant", "finishedAt")
                .doesNotContain("outputs", "stored", "kernels");
        assertThat(error.get("code").asString()).isEqualTo("invalid_data");
        assertThat(listed.findValuesAsString("tenant")).containsExactlyInAnyOrder("risk", "operator");
        assertThat(done + " " + error + " " + listed).doesNotContain("424242", "index", "secret");
        assertThat(get(OPERATOR, "/v1/jobs?name=seen&tenant=risk").findValuesAsString("id"))
                .containsExactly(succeeded);
        call(key("operator"), "GET", "/v1/jobs/" + succeeded, "").problem(404, "not_found");
    }

    @Test
    void theActuatorShowsNeitherTheOperatorsKeyNorAWebhooksSecret() {
        assertThat(call(OPERATOR, "GET", "/actuator/env", "").expect(200).text())
                .contains("warpline.webhooks.secrets.risk", "1MB")
                .doesNotContain(OPERATOR, Receiver.SECRET);
    }

    @Test
    void theProtocolsProbesAnswerThoughTheActuatorsAreNotExposed() {
        call(OPERATOR, "GET", "/actuator/health", "").expect(404);
        service.client().get("/v2/health/live").expect(200);
        service.client().get("/v2/health/ready").expect(200);
    }

    @Test
    void theOperatorCancelsAnyTenantsJob() {
        String id = submit("risk", "/v1/jobs", LongJob.document(900, ""));

        call(key("operator"), "POST", "/v1/jobs/" + id + "/cancel", "").problem(404, "not_found");
        call(OPERATOR, "POST", "/v1/jobs/" + id + "/cancel", "").expect(200);

        assertThat(get(key("risk"), "/v1/jobs/" + id).get("status").asString()).isEqualTo("cancelled");
    }

    @Test
    void theOperatorsKeyOpensNoOtherRouteOfTheApi() {
        Set<Route> open = Set.of(
                new Route("GET", "/v1/caller"),
                new Route("GET", "/v1/usage"),
                new Route("GET", "/v1/jobs"),
                new Route("GET", "/v1/jobs/{id}"),
                new Route("POST", "/v1/jobs/{id}/cancel"));

        assertThat(Route.allOf(service.beans()))
                .filteredOn(route -> (route.isUnder("/v1") || route.isUnder("/v2/models")) && !open.contains(route))
                .isNotEmpty()
                .allSatisfy(route ->
                        call(OPERATOR, route.method(), route.path("abs"), "").expect(403));
        call(OPERATOR, "GET", "/actuator/prometheus", "").expect(200);
        assertThat(get(OPERATOR, "/v1/caller").get("operator").asBoolean()).isTrue();
        assertThat(get(key("operator"), "/v1/caller").get("operator").asBoolean())
                .isFalse();
    }
}

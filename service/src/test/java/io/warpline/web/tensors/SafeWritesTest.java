package io.warpline.web.tensors;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Route;
import io.warpline.web.Service;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No write passes over a parameter, a condition or an idempotency key that was sent to hold it back. */
class SafeWritesTest {
    private static final String TENSOR = "/v1/tensors/guarded";
    private static final String STEPS = "'steps': [{'id': 'y', 'op': 'add', 'a': 'guarded', 'b': 1}]";
    private static final String INCREMENT = "{" + STEPS + ", 'store': {'y': 'guarded'}, 'outputs': ['y']}";
    private static final String INFERENCE = """
            {'parameters': {'a': 'guarded', 'b': 1, 'store': 'guarded'}}""";

    private final Client client = Service.shared().client();
    private final String[] key = {"Idempotency-Key", UUID.randomUUID().toString()};
    private String version;

    @BeforeEach
    void putTheTensor() {
        version = send("PUT", TENSOR, "[1, 2]").expect(201).header("ETag");
    }

    @AfterEach
    void deleteTheTensor() {
        send("DELETE", TENSOR, "");
    }

    private Reply send(String method, String path, String body, String... headers) {
        return client.send(method, path, Client.json(body), headers);
    }

    private void assertHolds(String data) {
        assertThat(client.get(TENSOR).expect(200).json().get("data")).hasToString(data);
    }

    private String finishedJob() {
        String job = client.post("/v1/ops/abs", "{'x': 1}", "Prefer", "respond-async")
                .expect(202)
                .header("Location");
        client.get(job + "?wait=60").expect(200);
        return job;
    }

    static Stream<Route> routesThatChangeSomething() {
        return Route.allOf(Service.shared().beans()).stream()
                .filter(route -> route.isUnder("/v1/tensors") || route.isUnder("/v1/jobs"))
                .filter(route -> !route.method().equals("GET"));
    }

    @ParameterizedTest
    @MethodSource("routesThatChangeSomething")
    void anUnknownParameterIsRefused(Route route) {
        String job = finishedJob();
        String path = route.path(route.isUnder("/v1/jobs") ? job.substring(job.lastIndexOf('/') + 1) : "guarded");
        String body = switch (route.method()) {
            case "DELETE" -> "";
            case "PATCH" -> "{'indices': [0], 'values': [9]}";
            default -> path.endsWith("/cancel") ? "" : path.equals("/v1/jobs") ? INCREMENT : "{'guarded': [9]}";
        };
        send(route.method(), path + "?rows=0:1", body).problem(422, "invalid_argument", "rows");
        assertHolds("[1.0,2.0]");
        send("DELETE", job, "").expect(204);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'rows': '0:1'}", "{'dryRun': true}", "[0]"})
    void aDeleteWithABodyIsRefused(String body) {
        send("DELETE", TENSOR, body).problem(422, "invalid_argument", "nothing was changed");
        assertHolds("[1.0,2.0]");
        send("DELETE", TENSOR, "{}").expect(204);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Range | rows=0-1
            Content-Range | bytes 8-15/16
            If-Unmodified-Since | Sat, 29 Oct 1994 19:43:31 GMT
            If-None-Match | true
            """)
    void aHeaderThatWouldBePassedOverIsRefused(String header, String value) {
        send("DELETE", TENSOR, "", header, value).problem(422, "invalid_argument", header);
        send("PUT", TENSOR, "[9]", header, value).problem(422, "invalid_argument", header);
        send("POST", TENSOR + "/rows", "[9]", header, value).problem(422, "invalid_argument", header);
        send("POST", "/v1/jobs", INCREMENT, header, value).problem(422, "invalid_argument", header);
        assertHolds("[1.0,2.0]");
    }

    @Test
    void anOptionIsNotPassedOverAsAnInputOrAMember() {
        client.postParts("/v1/jobs", new Part("job", INCREMENT), new Part("dryrun", "true"))
                .problem(422, "invalid_argument", "dryrun", "dryRun");
        client.postParts(TENSOR + "/rows?member=x", new Part("x", "[9]"), new Part("dry", "true"))
                .problem(422, "invalid_argument", "dry");
        send("PUT", TENSOR + "?member=x", "{'x': [9], 'dryRun': true}").problem(422, "invalid_argument", "dryRun");
        assertHolds("[1.0,2.0]");
    }

    @ParameterizedTest
    @CsvSource({"If-None-Match, *", "If-Match, 12"})
    void aConditionHoldsForWhatAJobStores(String header, String value) {
        client.post("/v1/jobs", INCREMENT, header, value).problem(412, "precondition_failed");
        client.post("/v1/jobs", INCREMENT, header, value, "Prefer", "respond-async")
                .problem(412, "precondition_failed");
        client.post("/v1/ops/abs?x=9&store=guarded", "", header, value).problem(412, "precondition_failed");
        client.post("/v2/models/add/infer", INFERENCE, header, value).inferenceProblem(412, "precondition_failed");
        assertHolds("[1.0,2.0]");
        client.post("/v1/jobs", INCREMENT, "If-Match", version).expect(200);
        assertHolds("[2.0,3.0]");
    }

    @Test
    void storeTakesIfNoneMatch() {
        String create = "{'x': [-9], 'store': {'name': 'guarded', 'ifNoneMatch': '*'}}";
        client.post("/v1/ops/abs", create).problem(412, "precondition_failed");
        client.post("/v1/ops/abs", create.replace("*", "yes")).problem(422, "invalid_argument", "ifNoneMatch");
        send("DELETE", TENSOR, "").expect(204);
        client.post("/v1/ops/abs", create).expect(200);
        assertHolds("[9.0]");
    }

    @Test
    void aConditionWithNothingToApplyToIsRefused() {
        client.post("/v1/jobs", "{" + STEPS + "}", "If-Match", version).problem(422, "invalid_argument", "stores none");
        String job = finishedJob();
        send("DELETE", job, "", "If-Match", version).problem(422, "invalid_argument", "If-Match");
        send("DELETE", job, "").expect(204);
    }

    @Test
    void aWaitingJobThatStoresTakesEffectOnce() {
        String[] headers = {key[0], key[1], "If-Match", version};
        Reply first = client.post("/v1/jobs", INCREMENT, headers).expect(200);
        Reply second = client.post("/v1/jobs", INCREMENT, headers).expect(200);
        assertThat(second.json()).isEqualTo(first.json());
        assertThat(second.output("y")).isEqualTo("float64 [2.0,3.0]");
        client.post("/v1/ops/abs?x=9&store=guarded", "", key).problem(422, "idempotency_key_reused");
        assertHolds("[2.0,3.0]");
    }

    @Test
    void anInferenceThatStoresTakesEffectOnce() {
        client.post("/v2/models/add/infer", INFERENCE, key).expect(200);
        client.post("/v2/models/add/infer", INFERENCE, key).expect(200);
        assertHolds("[2.0,3.0]");
    }

    @Test
    void aJobWhoseOutputsAreTooLargeToKeepStillTakesEffectOnce() {
        String job = """
                {'steps': [{'id': 'y', 'op': 'add', 'a': 'guarded', 'b': 1}, {'id': 'big', 'op': 'arange', 'stop': 3000}],
                 'store': {'y': 'guarded'}}""";
        client.post("/v1/jobs", job, key).expect(200);
        client.post("/v1/jobs", job, key).problem(410, "outputs_not_kept", "took effect");
        assertHolds("[2.0,3.0]");
    }

    @Test
    void aPutThatIsSentAgainDoesNotUndoALaterWrite() {
        String[] headers = {key[0], key[1], "If-Match", version};
        byte[] file = Client.npy("float64", "[5, 6]");
        Reply first = client.send("PUT", TENSOR, file, headers).expect(200);
        client.post(TENSOR + "/rows", "[7]").expect(200);
        assertThat(client.send("PUT", TENSOR, file, headers).expect(200).header("ETag"))
                .isEqualTo(first.header("ETag"));
        client.send("PUT", TENSOR, Client.npy("float64", "[5, 0]"), headers).problem(422, "idempotency_key_reused");
        assertHolds("[5.0,6.0,7.0]");
    }

    @Test
    void aDeleteThatIsSentAgainSparesALaterTensor() {
        send("DELETE", TENSOR, "", key).expect(204);
        send("PUT", TENSOR, "[3]").expect(201);
        send("DELETE", TENSOR, "", key).expect(204);
        assertHolds("[3.0]");
    }

    @Test
    void aJobsDeleteThatIsSentAgainGetsTheFirstAnswer() {
        String job = finishedJob();
        send("DELETE", job, "", key).expect(204);
        send("DELETE", job, "", key).expect(204);
        send("DELETE", job, "").problem(404, "not_found");
    }
}

package io.warpline.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.format.Format;
import io.warpline.text.TextFiles;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real requests and replies, against the OpenAPI file. */
class ContractTest {
    private static final Client CLIENT = Service.shared().client();
    private static final Contract CONTRACT = new Contract(CLIENT);

    private static Reply post(String path, String body) {
        assertThat(CONTRACT.faultsOfRequest("POST", path, body)).isEmpty();
        Reply reply = CLIENT.post(path, body);
        CONTRACT.checkReply("POST", path, reply);
        return reply;
    }

    @TestFactory
    Stream<DynamicTest> everyOpsExampleRuns() {
        Reply catalogue = CLIENT.get("/v1/ops").expect(200);
        CONTRACT.checkReply("GET", "/v1/ops", catalogue);
        return catalogue
                .json()
                .get("ops")
                .valueStream()
                .filter(op -> !op.get("name").asString().equals("launch")) // It needs NVRTC, so LaunchRoutesIT runs it.
                .map(op -> dynamicTest(op.get("name").asString(), () -> {
                    String path = "/v1/ops/" + op.get("name").asString();
                    assertThat(CLIENT.get(path).json()).isEqualTo(op);
                    assertThat(post(path, op.get("example").toString())
                                    .expect(200)
                                    .json()
                                    .get("outputs")
                                    .propertyNames())
                            .containsExactlyElementsOf(op.get("outputs")
                                    .valueStream()
                                    .map(it -> it.asString())
                                    .toList());
                }));
    }

    @Test
    void theExampleJobRuns() {
        var example = CONTRACT.operation("POST", "/v1/jobs").at("/requestBody/content/application~1json/example");
        assertThat(post("/v1/jobs", example.toString()).output("relu")).isEqualTo("float64 [[0.0,0.0],[15.0,10.0]]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'x': [3, 4], 'ord': 'Infinity', 'axis': [0], 'device': 'cpu', 'timeout': 5} | 200
            {'x': {'dtype': 'int8', 'shape': [1], 'base64': 'AQ=='}, 'encoding': 'base64'} | 200
            {'x': [3, 4], 'dryRun': true, 'defaultDtype': 'float32'} | 200
            {'x': [3, 4], 'axis': 1} | 422
            {'x': 'nothing'} | 422
            """)
    void optionsDryRunsAndErrorsAreDescribed(String body, int status) {
        post("/v1/ops/norm", body).expect(status);
    }

    @ParameterizedTest
    @EnumSource(
            names = {"ARROW", "PARQUET"},
            mode = EnumSource.Mode.EXCLUDE)
    void everyFormatIsDescribed(Format format) {
        Reply reply = post("/v1/ops/abs", "{'x': [1], 'format': '" + format + "'}");
        assertThat(reply.expect(200).header("Content-Type")).isEqualTo(format.mediaType());
    }

    /** Sends a request, with a body that the contract allows, to a path whose parameter is {@code subject}. */
    private static Reply call(int status, String method, String path, String subject, String body, String... headers) {
        String route = path.replaceFirst("\\?.*", "");
        if (!body.isEmpty()) {
            assertThat(CONTRACT.faultsOfRequest(method, route, body)).isEmpty();
        }
        String filled = path.replaceFirst("\\{\\w+}", subject).replace("{name}", "result");
        Reply reply = CLIENT.send(method, filled, Client.json(body), headers).expect(status);
        CONTRACT.checkReply(method, route, reply);
        return reply;
    }

    @Test
    void theLifeOfAStoredTensorIsDescribed() {
        String tensor = "/v1/tensors/{name}";
        call(201, "PUT", tensor, "described", "[[1, 2]]");
        call(200, "PUT", tensor + "?ttl=600", "described", "{'dtype': 'int8', 'data': [[1, 2]]}");
        call(200, "POST", tensor + "/rows", "described", "[[3, 4]]");
        call(200, "PATCH", tensor + "/rows", "described", "{'indices': [0], 'values': [[5, 6]]}");
        post("/v1/ops/abs", "{'x': 'described', 'store': {'name': 'described', 'ifMatch': '*'}}")
                .expect(200);
        for (Format format : Format.written()) {
            call(200, "GET", tensor + "?rows=0:1&format=" + format, "described", "");
        }
        call(304, "GET", tensor, "described", "", "If-None-Match", "*");
        call(200, "GET", tensor + "/info", "described", "");
        call(200, "GET", "/v1/tensors", "", "");
        call(204, "DELETE", tensor, "described", "");
        call(404, "GET", tensor, "described", "");
    }

    @Test
    void embeddingsAreDescribed() {
        String program = "/v1/programs/{name}";
        CLIENT.sendParts(
                        "PUT",
                        "/v1/programs/encoder",
                        new Client.Part("model", TextFiles.encoder()),
                        new Client.Part("tokenizer", TextFiles.tokenizer()))
                .expect(201);
        call(200, "GET", program, "encoder", "");
        call(200, "POST", "/v1/embeddings", "", "{'model': 'encoder', 'input': ['a']}");
        call(204, "DELETE", program, "encoder", "");
        call(404, "POST", "/v1/embeddings", "", "{'model': 'encoder', 'input': ['a']}");
    }

    @Test
    void theLifeOfAProgramIsDescribed() {
        String program = "/v1/programs/{name}";
        String example = CONTRACT.operation("PUT", program)
                .at("/requestBody/content/application~1json/example")
                .toString();
        call(200, "PUT", program + "?dryRun", "described", example);
        call(201, "PUT", program, "described", example);
        call(200, "PUT", program, "described", example);
        call(200, "POST", program, "described", "{'x': [[1, 2]]}");
        for (String path : new String[] {program, program + "/source", program + "/inputs", "/v1/programs"}) {
            call(200, "GET", path, "described", "");
        }
        call(304, "GET", program + "/source", "described", "", "If-None-Match", "*");
        call(204, "DELETE", program, "described", "");
        call(404, "GET", program, "described", "");
    }

    @Test
    void aTableIsDescribed() {
        CONTRACT.checkReply(
                "POST",
                "/v1/tables/info",
                CLIENT.post("/v1/tables/info", "a,b\n1,x\n").expect(200));
        String tensor = "/v1/tensors/described.table";
        CONTRACT.checkReply(
                "PUT",
                "/v1/tensors/{name}",
                CLIENT.send("PUT", tensor, Client.json("a,b\n1,2\n")).expect(201));
        CLIENT.send("DELETE", tensor, new byte[0]).expect(204);
    }

    @Test
    void theLifeOfABackgroundJobIsDescribed() {
        String job = "/v1/jobs/{id}";
        String done = call(202, "POST", "/v1/ops/abs", "", "{'x': [-1]}", "Prefer", "respond-async")
                .header("Warpline-Job");
        call(200, "GET", job + "?wait=60", done, "");
        call(200, "GET", job + "/outputs", done, "");
        call(200, "GET", job + "/outputs/{name}?format=npy", done, "");

        String document = LongJob.document(900, ", 'store': {'sum': 'described.sum'}");
        String stopped = call(202, "POST", "/v1/jobs", "", document, "Prefer", "respond-async")
                .header("Warpline-Job");
        call(200, "POST", job + "/cancel", stopped, "");
        call(200, "GET", "/v1/jobs?limit=1", "", "");
        call(204, "DELETE", job, done, "");
        call(204, "DELETE", job, stopped, "");
    }

    @Test
    void everyRouteIsDescribed() {
        assertThat(Route.allOf(Service.shared().beans()))
                .filteredOn(route -> route.isUnder("/v1/"))
                .isNotEmpty()
                .allMatch(CONTRACT::describes);
    }

    @Test
    void theCallerIsDescribed() {
        assertThat(call(200, "GET", "/v1/caller", "", "").text())
                .isEqualTo("{\"name\":\"default\",\"tenant\":true,\"hasKey\":false,\"operator\":false}");
    }

    @Test
    void oneOpAndNoOpAreDescribed() {
        CONTRACT.checkReply("GET", "/v1/ops/{op}", CLIENT.get("/v1/ops/matmul").expect(200));
        CONTRACT.checkReply("GET", "/v1/ops/{op}", CLIENT.get("/v1/ops/nothing").expect(404));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'a': 1}", "{'a': 1, 'b': {'data': [1]}}", "{'a': [1], 'b': [1], 'precision': 'low'}"})
    void whatTheServiceRefusesTheSchemaRefusesToo(String body) {
        assertThat(CONTRACT.faultsOfRequest("POST", "/v1/ops/matmul", body)).isNotEmpty();
        CLIENT.post("/v1/ops/matmul", body).expect(422);
    }

    @Test
    void swaggerUiLoadsFromTheServiceAlone() {
        assertThat(CLIENT.get("/docs/").expect(302).header("Location")).isEqualTo("/docs");
        String page = CLIENT.get("/docs").expect(200).text();
        assertThat(Pattern.compile("(?:src=|href=|url: )\"([^\"]+)")
                        .matcher(page)
                        .results()
                        .map(link -> link.group(1)))
                .hasSize(4)
                .allSatisfy(link -> CLIENT.get(link).expect(200));
    }
}

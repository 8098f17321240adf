package io.warpline.oip;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The protocol as it is on the wire. clients/tests holds it to the clients of Triton, KServe and MLServer. */
class InferenceProtocolTest {
    private static final Client CLIENT = Service.shared().client();
    private static final String X = "{'name': 'x', 'datatype': 'INT8', 'shape': [2, 2], 'data': [1, 2, 3, 4]}";

    @Test
    void everyRealOpIsAModelThatIsReadyAndDescribed() {
        CLIENT.get("/v2/health/live").expect(200);
        CLIENT.get("/v2/health/ready").expect(200);
        JsonNode index = CLIENT.post("/v2/repository/index", "").expect(200).json();

        var listed =
                index.valueStream().map(model -> model.get("name").asString()).toList();
        for (JsonNode op : CLIENT.get("/v1/ops").json().get("ops")) {
            String name = op.get("name").asString();
            if (name.equals("launch")) {
                assertThat(listed).doesNotContain(name); // It has no fixed inputs.
            } else if (!listed.contains(name)) {
                assertThat(CLIENT.get("/v2/models/" + name).expect(422).text()).contains("no datatype for complex");
            }
        }
        for (JsonNode model : index) {
            String path = "/v2/models/" + model.get("name").asString();
            CLIENT.get(path + "/versions/1/ready").expect(200);
            assertThat(CLIENT.get(path).expect(200).json().get("outputs")).isNotEmpty();
        }
        assertThat(CLIENT.get("/v2/models/argmax")
                        .json()
                        .at("/outputs/0/datatype")
                        .asString())
                .isEqualTo("INT64");
    }

    @Test
    void jsonComesBackFlatWithTheRequestsId() {
        JsonNode reply = CLIENT.post(
                        "/v2/models/transpose/infer",
                        "{'id': 'mine', 'inputs': [%s], 'parameters': {'axes': '1,0', 'priority': 1, 'timeout': 0}}"
                                .formatted(X))
                .expect(200)
                .json();

        assertThat(reply.get("id").asString()).isEqualTo("mine");
        assertThat(reply.get("model_name").asString()).isEqualTo("transpose");
        assertThat(reply.get("outputs"))
                .isEqualTo(tree(Client.json(
                        "[{'name': 'result', 'datatype': 'INT8', 'shape': [2, 2], 'data': [1, 3, 2, 4]}]")));
    }

    @Test
    void theReplysParametersGiveTheSeedAndTheWarnings() {
        String draw = "/v2/models/random_normal/infer";
        JsonNode fresh =
                CLIENT.post(draw, "{'parameters': {'shape': 2}}").expect(200).json();
        String seeded = "{'parameters': {'shape': 2, 'seed': %s}}".formatted(fresh.at("/parameters/seed"));
        assertThat(CLIENT.post(draw, seeded).expect(200).json().get("outputs")).isEqualTo(fresh.get("outputs"));

        String tooLarge = "{'inputs': [{'name': 'x', 'datatype': 'FP16', 'shape': [1], 'data': [70000]}]}";
        CLIENT.post("/v2/models/abs/infer", tooLarge).inferenceProblem(422, "invalid_data", "70000");
        JsonNode warned = CLIENT.post("/v2/models/abs/infer?onInvalid=warn", tooLarge)
                .expect(200)
                .json();
        assertThat(warned.at("/outputs/0/data/0").asString()).isEqualTo("Infinity");
        assertThat(warned.at("/parameters/warnings").asString()).contains("70000");
    }

    @Test
    void theFieldsThatKserveAndMlserverAddAreServed() {
        String request = """
                {'model_name': 'maximum', 'parameters': {%s'headers': null},
                 'inputs': [{'name': 'input-0', 'datatype': 'FP32', 'shape': [2], 'data': [1, null]},
                            {'name': 'input-1', 'datatype': 'FP32', 'shape': [], 'data': [2],
                             'parameters': {'content_type': 'np'}}],
                 'outputs': [{'name': 'result', 'parameters': {'content_type': 'np'}}]}""";

        Reply served = CLIENT.post("/v2/models/subtract/infer", request.formatted("'content_type': 'np', "));
        assertThat(served.expect(200).json().at("/outputs/0/data")).hasToString("[-1.0,\"NaN\"]");
        refused(CLIENT.post("/v2/models/subtract/infer", request.formatted("")), 422, "both NaN and infinity");
        refused(
                CLIENT.post("/v2/models/abs/infer", request.formatted("'content_type': 'np', ")),
                422,
                "no operand left");
    }

    @Test
    void binaryAndListedInputsMixAndTheTensorFollowsTheJson() {
        Reply reply = binary(CLIENT, "concat", """
                {'inputs': [{'name': 'arrays.0', 'datatype': 'INT8', 'shape': [2], 'parameters': {'binary_data_size': 2}},
                            {'name': 'arrays.1', 'datatype': 'INT8', 'shape': [1], 'data': [3]},
                            {'name': 'arrays.2', 'datatype': 'INT8', 'shape': [1], 'parameters': {'binary_data_size': 1}}],
                 'parameters': {'binary_data_output': true}}""", new byte[] {1, 2, 4}).expect(200);

        int length = Integer.parseInt(reply.header(InferController.JSON_LENGTH));
        assertThat(tree(Arrays.copyOf(reply.body(), length))
                        .at("/outputs/0/parameters/binary_data_size")
                        .asInt())
                .isEqualTo(4);
        assertThat(Arrays.copyOfRange(reply.body(), length, reply.body().length))
                .containsExactly(1, 2, 3, 4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nothing        | {}                                                     | 404 | no op
            abs/versions/2 | {}                                                     | 404 | no version
            abs            | {'inputs': [                                           | 400 | truncated
            abs            | []                                                     | 422 | a JSON object
            abs            | {}                                                     | 422 | x is missing
            abs            | {'inputs': [X, X]}                                     | 422 | given twice
            abs            | {'inputs': [X], 'parameters': {'x': 'stored'}}         | 422 | given twice
            abs            | {'inputs': [X], 'parameters': {'axes': 1}}             | 422 | no field
            abs            | {'inputs': [X], 'parameters': {'dryRun': true}}        | 422 | no dry run
            abs            | {'inputs': [X], 'parameters': {'timeout': 1}}          | 504 | timeout
            abs            | {'inputs': [X], 'outputs': [{'name': 'y'}]}            | 422 | use result
            abs            | {'inputs': [{'name': 'x', 'datatype': 'BYTES'}]}       | 422 | FP32
            abs            | {'inputs': [{'name': 'x', 'datatype': 'FP32'}]}        | 422 | no shape
            abs            | {'inputs': [{'name': 'x', 'datatype': 'FP32', 'shape': [1]}]}               | 422 | exactly one
            abs            | {'inputs': [{'name': 'x', 'datatype': 'FP32', 'shape': [2], 'data': [1]}]}  | 422 | 2 values
            concat         | {'inputs': [{'name': 'arrays.1', 'datatype': 'BOOL', 'shape': [], 'data': [true]}]} | 422 | arrays.0
            """)
    void aFaultIsNamedUnderError(String model, String body, int status, String phrase) {
        refused(CLIENT.post("/v2/models/" + model + "/infer", body.replace("X", X)), status, phrase);
    }

    @Test
    void binaryDataMustMatchItsDescription() {
        refused(binary(CLIENT, "abs", bytes(4, 3), new byte[3]), 422, "takes 4 bytes");
        refused(binary(CLIENT, "abs", bytes(4, 4), new byte[3]), 400, "truncated");
        refused(binary(CLIENT, "abs", bytes(4, 4), new byte[5]), 400, "more bytes");
        refused(binary(CLIENT, "abs", bytes(1L << 40, 1L << 40), new byte[1]), 413, "limit");
        for (String length : List.of("0", "-1", "ten", "99")) {
            refused(CLIENT.post("/v2/models/abs/infer", "{}", InferController.JSON_LENGTH, length), 400, "JSON");
        }
    }

    @Test
    void refusalsOutsideTheAdapterHaveItsShapeToo() {
        refused(CLIENT.get("/v2/trace/setting"), 404, "no such route");
        refused(CLIENT.get("/v2/models/abs/infer"), 405, "method");
        refused(CLIENT.post("/v2/models/abs/infer", "{}", "Sec-Fetch-Site", "cross-site"), 403, "another site");
        refused(CLIENT.get("/v2/models/a%2Fb"), 400, "can't be read");
    }

    @Test
    void theLimitsHold() throws IOException {
        try (Service service = Service.start(
                "--warpline.limits.body-size=8KB",
                "--warpline.limits.json-body-size=1KB",
                "--warpline.limits.json-reply-elements=3")) {
            Client client = service.client();
            refused(binary(client, "abs", bytes(9000, 9000), new byte[9000]), 413, "limit");
            refused(binary(client, "abs", bytes(4, 4), new byte[4]), 413, "binary_data_output");
            refused(
                    client.post("/v2/models/abs/infer", gzip(" ".repeat(2000) + "{}"), "Content-Encoding", "gzip"),
                    413,
                    "of JSON");
            String wantsBinary = bytes(4000, 4000).replaceFirst("}$", ", 'parameters': {'binary_data_output': true}}");
            binary(client, "abs", wantsBinary, new byte[4000]).expect(200);
        }
    }

    private static String bytes(long extent, long declared) {
        return "{'inputs': [{'name': 'x', 'datatype': 'INT8', 'shape': [%d], 'parameters': {'binary_data_size': %d}}]}"
                .formatted(extent, declared);
    }

    private static Reply binary(Client client, String model, String json, byte[] tensors) {
        var body = new ByteArrayOutputStream();
        body.writeBytes(Client.json(json));
        String length = Integer.toString(body.size());
        body.writeBytes(tensors);
        return client.post("/v2/models/" + model + "/infer", body.toByteArray(), InferController.JSON_LENGTH, length);
    }

    private static byte[] gzip(String json) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(Client.json(json));
        }
        return packed.toByteArray();
    }

    private static JsonNode tree(byte[] json) {
        return JsonMapper.shared().readTree(json);
    }

    private static void refused(Reply reply, int status, String phrase) {
        assertThat(reply.expect(status).header("Content-Type")).isEqualTo("application/json");
        assertThat(reply.json().get("error").asString()).contains(phrase);
    }
}

package io.warpline.web.programs;

import static io.warpline.web.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Format;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The routes of saved programs, as a client uses them. */
class ProgramsTest {
    private static final String PATH = "/v1/programs/layer";
    private static final String MODEL = "/v2/models/layer";
    private static final String X = "'parameters': {'x': {'dtype': 'float32', 'shape': ['batch', 2]}}";
    private static final String PRODUCT = "'steps': [{'id': 'y', 'op': 'matmul', 'a': 'x', 'b': 'w'}]";
    private static final String[] LATER = {"Prefer", "respond-async"};

    private final Client client = Service.shared().client();
    private final String[] key = {"Idempotency-Key", UUID.randomUUID().toString()};

    @AfterEach
    void deleteAll() {
        send("DELETE", "/v1/programs/layer.outer", "");
        send("DELETE", PATH, "");
        send("DELETE", "/v1/tensors/layer.w", "");
    }

    private static String layer(int weight) {
        return "{%s, 'inputs': {'w': {'dtype': 'float32', 'data': [[%d], [1]]}}, %s}".formatted(X, weight, PRODUCT);
    }

    private Reply send(String method, String path, String body, String... headers) {
        return client.send(method, path, json(body), headers);
    }

    /** Saves a version, and gives its number. */
    private long put(String program) {
        Reply reply = send("PUT", PATH, program);
        assertThat(reply.status()).as(reply::text).isIn(200, 201);
        return reply.json().get("version").asLong();
    }

    private String call(String query) {
        return client.post(PATH + query, "[[1, 1]]").output("y");
    }

    private static JsonNode parsed(String text) {
        return JsonMapper.shared().readTree(json(text));
    }

    @Test
    void aProgramIsSavedDescribedCalledAndDeleted() {
        Reply created = send("PUT", PATH, layer(2)).expect(201);
        long first = created.json().get("version").asLong();
        Reply second = send("PUT", PATH, layer(3)).expect(200);

        assertThat(created.header("Location")).isEqualTo(PATH);
        assertThat(second.header("ETag")).isEqualTo("\"" + (first + 1) + "\"");
        JsonNode described = client.get(PATH).expect(200).json();
        assertThat(described).isEqualTo(second.json());
        assertThat(described.get("versions")).hasToString("[%d,%d]".formatted(first, first + 1));
        assertThat(described.get("parameters")).isEqualTo(parsed("{'x': {'dtype': 'float32', 'shape': ['batch', 2]}}"));
        assertThat(described.get("outputs")).isEqualTo(parsed("{'y': {'dtype': 'float32', 'shape': ['batch', 1]}}"));
        assertThat(described.has("reason"))
                .isNotEqualTo(described.get("batches").asBoolean());

        assertThat(call("")).isEqualTo("float32 [[4.0]]");
        assertThat(call("?version=" + first)).isEqualTo("float32 [[3.0]]");
        assertThat(client.post(PATH, "{'x': [[1, 1]], 'version': %d}".formatted(first))
                        .header("Warpline-Program-Version"))
                .isEqualTo(Long.toString(first));

        send("DELETE", PATH + "?version=" + (first + 1), "").expect(204);
        assertThat(call("")).isEqualTo("float32 [[3.0]]");
        client.get(PATH + "?version=" + (first + 1)).problem(404, "not_found", "no version", "such as " + first);
        send("DELETE", PATH, "").expect(204);
        client.post(PATH, "[[1, 1]]").problem(404, "not_found", "no program \"layer\"");
        send("DELETE", PATH, "").problem(404, "not_found");
    }

    @Test
    void theListIsPagedAndNarrowed() {
        put(layer(1));
        send("PUT", "/v1/programs/layer.outer", layer(1)).expect(201);

        JsonNode page = client.get("/v1/programs?prefix=layer&limit=1").json();
        JsonNode rest = client.get("/v1/programs?prefix=layer&cursor="
                        + page.get("nextCursor").asString())
                .json();

        assertThat(page.get("programs").findValuesAsString("name")).containsExactly("layer");
        assertThat(rest.get("programs").findValuesAsString("name")).containsExactly("layer.outer");
        assertThat(rest.has("nextCursor")).isFalse();
        assertThat(client.get("/v1/programs?prefix=l%25").json().get("programs"))
                .isEmpty();
    }

    @Test
    void argumentsComeInEveryWayThatOperandsDo() {
        put(layer(2));
        send("PUT", "/v1/tensors/layer.w", "{'dtype': 'float32', 'data': [[1, 1]]}");
        String typed = "{'dtype': 'float32', 'data': [[1, 1]]}";
        byte[] npy = Client.npy("float32", "[[1, 1]]");

        assertThat(new Reply[] {
                    client.post(PATH, typed),
                    client.post(PATH, "{'x': " + typed + "}"),
                    client.post(PATH, "{'inputs': {'x': [[1, 1]]}}"),
                    client.post(PATH + "?x=layer.w", ""),
                    client.post(PATH, npy),
                    client.post(PATH, Client.file(Format.NPZ, "{'arr_0': " + typed + "}")),
                    client.postParts(PATH, new Part("x", npy)),
                    client.postParts(PATH, new Part("x", Client.file(Format.SAFETENSORS, "{'any': " + typed + "}"))),
                    client.postParts(PATH, new Part("inputs", Client.file(Format.NPZ, "{'x': " + typed + "}")))
                })
                .allSatisfy(reply -> assertThat(reply.output("y")).isEqualTo("float32 [[3.0]]"));
        assertThat(client.post(PATH + "?format=npy", npy).expect(200).body()).isEqualTo(Client.npy("float32", "[[3]]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"version", "format", "timeout", "inputs", "data"})
    void aParameterMayHaveTheNameOfAnOption(String name) {
        put(
                "{'parameters': {'%1$s': {'dtype': 'int8', 'shape': [1]}}, 'steps': [{'id': 'y', 'op': 'abs', 'x': '%1$s'}]}"
                        .formatted(name));
        String input = "{'inputs': [{'name': '%s', 'datatype': 'INT8', 'shape': [1], 'data': [-3]}]}".formatted(name);

        assertThat(client.post(PATH, "{'inputs': {'%s': [-3]}}".formatted(name)).output("y"))
                .isEqualTo("int8 [3]");
        assertThat(client.post(MODEL + "/infer", input).expect(200).json().at("/outputs/0/data"))
                .hasToString("[3]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'x': [[1, 2, 3]]}                           | 422 | shape_mismatch   | x       | [1, 3]
            {'x': {'dtype': 'int32', 'data': [[1, 2]]}}  | 422 | invalid_dtype    | x       | float32
            {}                                           | 422 | invalid_argument | x       | missing
            {'x': [[1, 2]], 'w': [[1], [2]]}             | 422 | invalid_argument | w       | no field
            {'x': [[1, 2]], 'version': 'latest'}         | 422 | invalid_argument | version | whole number
            {'x': [[1, 2]], 'version': 0}                | 404 | not_found        | version | no version 0
            """)
    void aWrongCallIsRefused(String body, int status, String code, String field, String phrase) {
        put(layer(2));

        assertThat(client.post(PATH, body)
                        .problem(status, code, phrase)
                        .get("field")
                        .asString())
                .isEqualTo(field);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            layer  | 'op': 'matmul', 'a': 'x', 'b': [[1, 2, 3]]    | shape_mismatch
            layer  | 'op': 'matmul', 'a': 'x', 'b': 'nothing'      | unknown_name
            layer  | 'op': 'abs', 'x': 'x', 'kernel': 'nothing'    | kernel_refused
            layer  | 'program': 'nothing', 'x': 'x'                | unknown_name
            layer  | 'program': 'layer', 'x': 'x'                  | invalid_argument
            matmul | 'op': 'abs', 'x': 'x'                         | invalid_argument
            loop   | 'op': 'abs', 'x': 'x'                         | invalid_argument
            a@1    | 'op': 'abs', 'x': 'x'                         | invalid_argument
            """)
    void aProgramThatCannotRunIsNotSaved(String name, String step, String code) {
        String path = "/v1/programs/" + name;

        send("PUT", path, "{%s, 'steps': [{'id': 'y', %s}]}".formatted(X, step)).problem(422, code);
        client.get(path).expect(404);
    }

    @Test
    void aPutRefusesAMalformedConditionAndGivesItsConstantsWarnings() {
        String steps =
                "'steps': [{'id': 'y', 'op': 'abs', 'x': {'dtype': 'float16', 'data': 1e9}}], 'onInvalid': 'warn'";

        send("PUT", PATH, "{" + steps + ", 'store': {'y': {'name': 'layer.w', 'ifNoneMatch': 'yes'}}}")
                .problem(422, "invalid_argument", "ifNoneMatch");
        assertThat(send("PUT", PATH, "{" + steps + "}").expect(201).json().get("warnings"))
                .hasSize(1);
    }

    @Test
    void outputsOfAnyNamesKeepThemInTheBackground() {
        List<String> names = List.of("a,b", "/dense/out:0", "~0", "50% é", "..", "plain");
        StringJoiner outputs = new StringJoiner(", ");
        StringJoiner steps = new StringJoiner(", ");
        for (int at = 0; at < names.size(); at++) {
            outputs.add("'%s': 's%d'".formatted(names.get(at), at));
            steps.add("{'id': 's%1$d', 'op': 'abs', 'x': %1$d.0}".formatted(at));
        }
        put("{'steps': [%s], 'outputs': {%s}}".formatted(steps, outputs));

        String job = client.post(PATH, "", LATER).expect(202).header("Location");
        JsonNode done = client.get(job + "?wait=60").expect(200).json().get("outputs");

        assertThat(done.propertyNames()).containsExactlyElementsOf(names);
        for (String name : names) {
            Reply fetched = client.get(done.get(name).get("href").asString()).expect(200);
            assertThat(fetched.json().get("data").asInt()).isEqualTo(names.indexOf(name));
        }
        send("DELETE", job, "").expect(204);
    }

    @Test
    void aDryRunChecksAProgramAndSavesNothing() {
        JsonNode checked = send("PUT", PATH + "?dryRun", layer(2)).expect(200).json();

        assertThat(checked.at("/outputs/y/shape")).hasToString("[\"batch\",1]");
        client.get(PATH).expect(404);
    }

    @Test
    void storedTensorsAreReadAsTheyAreAtEachCall() {
        send("PUT", "/v1/tensors/layer.w", "{'dtype': 'float32', 'data': [[1], [1]]}");
        put("{%s, %s}".formatted(X, PRODUCT.replace("'w'", "'layer.w'")));
        assertThat(call("")).isEqualTo("float32 [[2.0]]");

        client.post(PATH + "?store=layer.w", "[[5, 0], [0, 7]]").expect(200);
        assertThat(call("")).isEqualTo("float32 [[12.0]]");

        send("DELETE", "/v1/tensors/layer.w", "");
        client.post(PATH, "[[1, 1]]").problem(422, "unknown_name", "layer.w");
    }

    @Test
    void theSourceIsWhatWasPut() {
        byte[] large = new byte[4096];
        large[4095] = 7;
        String program = """
                {%s, 'defaultDtype': 'float32', 'outputs': null,
                 'inputs': {'w': [[0.1], ['-Infinity']], 'b': {'dtype': 'uint8', 'shape': [4096], 'base64': '%s'}},
                 %s}""".formatted(X, Base64.getEncoder().encodeToString(large), PRODUCT);
        put(program);

        Reply source = client.get(PATH + "/source").expect(200);

        assertThat(source.json()).isEqualTo(parsed(program));
        client.get(PATH + "/source", "If-None-Match", source.header("ETag")).expect(304);
    }

    @Test
    void aProgramInPartsCanBePutAgainFromItsSourceAndInputs() {
        String program = """
                {%s, 'steps': [{'id': 'h', 'op': 'matmul', 'a': 'x', 'b': 'dense/w'},
                               {'id': 'y', 'op': 'add', 'a': 'h', 'b': 'bias'}]}""".formatted(X);
        byte[] weights = Client.file(Format.SAFETENSORS, """
                {'dense/w': {'dtype': 'float32', 'data': [[2], [3]]}, 'unread': {'dtype': 'int8', 'data': [1]}}""");
        client.sendParts(
                        "PUT",
                        PATH + "?outputs=h,y",
                        new Part("job", program),
                        new Part("weights", weights),
                        new Part("bias", "0.5"),
                        new Part("timeout", "30"))
                .expect(201);

        Reply source = client.get(PATH + "/source").expect(200);
        byte[] inputs =
                client.get(PATH + "/inputs?format=safetensors").expect(200).body();
        client.sendParts("PUT", PATH, new Part("job", source.body()), new Part("weights", inputs))
                .expect(200);

        assertThat(source.json().get("timeout").asInt()).isEqualTo(30);
        assertThat(client.get(PATH + "/inputs").json().get("inputs").propertyNames())
                .containsExactly("dense/w");
        assertThat(call("")).isEqualTo("float32 [[5.5]]");
    }

    @Test
    void conditionsHoldAPutOrADeleteBack() {
        send("PUT", PATH, layer(1), "If-Match", "*").problem(412, "precondition_failed", "no program");
        long first = put(layer(1));
        send("PUT", PATH, layer(2), "If-None-Match", "*").problem(412, "precondition_failed", "version " + first);
        send("PUT", PATH + "?version=" + first, layer(2)).problem(409, "conflict", "is " + (first + 1));
        send("PUT", PATH + "?version=" + (first + 1), layer(2), "If-Match", "\"" + first + "\"")
                .expect(200);

        send("DELETE", PATH, "", "If-Match", Long.toString(first)).problem(412, "precondition_failed");
        send("DELETE", PATH + "?verison=" + first, "").problem(422, "invalid_argument", "verison");
        send("DELETE", PATH + "?version=", "").problem(422, "invalid_argument", "version");
        assertThat(client.get(PATH).json().get("versions")).hasSize(2);
    }

    @Test
    void aPutOrADeleteThatIsSentAgainHasOneEffect() {
        Reply first = send("PUT", PATH, layer(1), key).expect(201);

        assertThat(send("PUT", PATH, layer(1), key).expect(201).json()).isEqualTo(first.json());
        send("PUT", PATH, layer(2), key).problem(422, "idempotency_key_reused");

        String[] other = {key[0], key[1] + "-delete"};
        send("DELETE", PATH, "", other).expect(204);
        put(layer(1));
        send("DELETE", PATH, "", other).expect(204);
        client.get(PATH).expect(200);
    }

    @Test
    void aCallThatIsSentAgainGetsItsFirstAnswerThoughThereIsANewerVersion() {
        put(layer(2));
        String[] later = {LATER[0], LATER[1], key[0], key[1] + "-later"};
        String job = client.post(PATH, "[[1, 1]]", later).expect(202).header("Location");
        Reply stored = client.post(PATH + "?store=layer.w", "[[1, 1]]", key).expect(200);
        put(layer(9));

        assertThat(client.post(PATH, "[[1, 1]]", later).expect(202).header("Location"))
                .isEqualTo(job);
        assertThat(client.post(PATH + "?store=layer.w", "[[1, 1]]", key).json().get("stored"))
                .isEqualTo(stored.json().get("stored"));
        assertThat(client.get(job + "?wait=60").output("y")).isEqualTo("float32 [[3.0]]");
        send("DELETE", job, "").expect(204);
    }

    @Test
    void aStepCallsAProgramWhichThenCannotBeDeleted() {
        long version = put(layer(2));
        String steps = "'steps': [{'id': 'e', 'program': 'layer', 'x': 'x'}]";
        String job = "{'inputs': {'x': [[1, 1]]}, " + steps + "}";
        JsonNode outer = send("PUT", "/v1/programs/layer.outer", "{" + X + ", " + steps + "}")
                .expect(201)
                .json();

        assertThat(client.post("/v1/jobs", job).output("e.y")).isEqualTo("float32 [[3.0]]");
        assertThat(outer.get("calls")).isEqualTo(parsed("[{'name': 'layer', 'version': %d}]".formatted(version)));
        send("DELETE", PATH, "").problem(409, "conflict", "layer.outer");
    }

    @Test
    void aProgramIsAModelWithVersions() {
        long first = put(layer(2));
        put(layer(3));
        String inference = "{'inputs': [{'name': 'x', 'datatype': 'FP32', 'shape': [1, 2], 'data': [1, 1]}]}";

        JsonNode model = client.get(MODEL).expect(200).json();
        JsonNode older = client.post(MODEL + "/versions/" + first + "/infer", inference)
                .expect(200)
                .json();

        assertThat(model.get("versions")).isEqualTo(parsed("['%d', '%d']".formatted(first, first + 1)));
        assertThat(model.get("inputs")).isEqualTo(parsed("[{'name': 'x', 'datatype': 'FP32', 'shape': [-1, 2]}]"));
        assertThat(older.get("model_version").asString()).isEqualTo(Long.toString(first));
        assertThat(older.at("/outputs/0/data")).hasToString("[3.0]");
        assertThat(client.post("/v2/repository/index", "").json().findValuesAsString("name"))
                .contains("abs", "layer");
        client.get(MODEL + "/versions/0/ready").inferenceProblem(404, "not_found", "no version 0");
        client.post(MODEL + "/versions/newest/infer", inference).inferenceProblem(404, "not_found", "use a number");
    }

    @Test
    void metricsAndTimingsCarryTheProgramsName() {
        put(layer(2));
        call("");

        assertThat(client.get("/actuator/timings").text()).contains("\"op\":\"program:layer\"");
        assertThat(client.get("/actuator/prometheus").text())
                .containsPattern("warpline_jobs_total\\{.*op=\"program:layer\",outcome=\"succeeded\"} [1-9]");
    }
}

package io.warpline.op;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A value that has no answer fails its job, or under onInvalid=warn comes with a warning. */
class InvalidValuesTest {
    private static final String NAN_AS_INTEGER = "{'id': '%s', 'op': 'astype', 'x': ['NaN'], 'dtype': 'int32'}";

    private final Client client = Service.shared().client();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            astype       | 'x': ['NaN', 'Infinity', 1e30], 'dtype': 'int32'         | x           | int32 [0,-1,-1]
            astype       | 'x': -1, 'dtype': 'uint8'                                | x           | uint8 255
            astype       | 'x': [1e39], 'dtype': 'float32'                          | x           | float32 ["Infinity"]
            floor_divide | 'a': {'dtype': 'int32', 'data': [7]}, 'b': 0             | b           | int32 [0]
            remainder    | 'a': 7, 'b': {'dtype': 'int64', 'data': [2, 0]}          | b           | int64 [1,0]
            abs          | 'x': {'dtype': 'float16', 'data': [70000]}               | x           | float16 ["Infinity"]
            add          | 'a': {'dtype': 'float16', 'data': [1]}, 'b': -70000      | b           | float16 ["-Infinity"]
            abs          | 'x': [1e39], 'defaultDtype': 'float32'                   | x           | float32 ["Infinity"]
            full         | 'shape': [1], 'value': 'NaN', 'dtype': 'int8'            | value       | int8 [0]
            matmul       | 'a': [300], 'b': [300], 'outputDtype': 'float16'         | outputDtype | float16 "Infinity"
            arange       | 'start': 255, 'stop': 257, 'dtype': 'uint8'              | dtype       | uint8 [255,0]
            """)
    void itIsRefusedOrWarnedOf(String op, String fields, String field, String standIn) {
        String body = "{" + fields + "}";
        JsonNode problem = client.post("/v1/ops/" + op, body).problem(422, "invalid_data");
        assertThat(problem.get("field").asString()).isEqualTo(field);

        String lenient = "/v1/ops/" + op + "?onInvalid=warn";
        Reply waiting = client.post(lenient, body);
        String job = client.post(lenient, body, "Prefer", "respond-async").header("Location");
        for (Reply reply : new Reply[] {waiting, client.get(job + "?wait=60")}) {
            assertThat(reply.result()).isEqualTo(standIn);
            JsonNode warnings = reply.json().get("warnings");
            assertThat(warnings).singleElement().satisfies(warning -> {
                assertThat(warning.get("field").asString()).isEqualTo(field);
                assertThat(problem.get("detail").asString())
                        .startsWith(warning.get("detail").asString());
            });
            assertThat(headerWarnings(reply)).isEqualTo(warnings);
        }
        client.send("DELETE", job, new byte[0]).expect(204);
    }

    private static JsonNode headerWarnings(Reply reply) {
        return JsonMapper.shared().readTree(reply.expect(200).header("Warpline-Warnings"));
    }

    @Test
    void aJobWithOnlyValidValuesHasNoWarnings() {
        Reply reply = client.post("/v1/ops/astype?onInvalid=warn&dtype=float16", "['NaN', 'Infinity', 65519]");
        assertThat(reply.result()).isEqualTo("float16 [\"NaN\",\"Infinity\",65504.0]");
        assertThat(reply.json().has("warnings")).isFalse();
        assertThat(reply.header("Warpline-Warnings")).isNull();
    }

    @Test
    void aRefusedJobStoresNothing() {
        client.post("/v1/ops/astype?dtype=int32&store=never", "['NaN']").problem(422, "invalid_data", "onInvalid=warn");
        client.get("/v1/tensors/never").expect(404);
    }

    @Test
    void aTypedTensorThatOverflowsIsNotStored() {
        client.send("PUT", "/v1/tensors/never", Client.json("{'dtype': 'float16', 'data': [70000]}"))
                .problem(422, "invalid_data", "70000");
        client.send("PUT", "/v1/tensors/never?defaultDtype=float16", Client.json("[70000]"))
                .problem(422, "invalid_data", "70000");
    }

    @Test
    void theOptionCanBeAPartAndABinaryReplyCarriesTheWarnings() {
        Reply reply = client.postParts(
                "/v1/jobs?format=npy",
                new Part("job", "{'steps': [" + NAN_AS_INTEGER.formatted("y") + "]}"),
                new Part("onInvalid", "warn"));
        assertThat(headerWarnings(reply).findValuesAsString("step")).containsExactly("y");
    }

    @Test
    void manyWarningsKeepTheReplyWithinItsLimits() {
        String steps = IntStream.range(0, 150)
                .mapToObj(index -> "{'id': '%s%d', 'op': 'arange', 'stop': 300, 'dtype': 'int8'}"
                        .formatted("s".repeat(120), index))
                .collect(Collectors.joining(","));
        Reply reply = client.post("/v1/jobs?onInvalid=warn", "{'steps': [" + steps + "]}");
        assertThat(reply.json().get("warnings")).hasSize(100);
        assertThat(headerWarnings(reply)).isNotEmpty();
        assertThat(reply.header("Warpline-Warnings")).hasSizeLessThanOrEqualTo(2048);
    }

    @Test
    void aReplayedJobGivesItsSeedsAndWarningsAgain() {
        String job = """
                {'steps': [%s, {'id': 'r', 'op': 'random_normal', 'shape': [2]}],
                 'store': {'y': 'replayed'}, 'onInvalid': 'warn'}""".formatted(NAN_AS_INTEGER.formatted("y"));
        String[] key = {"Idempotency-Key", UUID.randomUUID().toString()};
        JsonNode first = client.post("/v1/jobs", job, key).expect(200).json();
        JsonNode again = client.post("/v1/jobs", job, key).expect(200).json();
        for (String member : new String[] {"id", "outputs", "seeds", "warnings"}) {
            assertThat(again.required(member)).isEqualTo(first.required(member));
        }
        client.post("/v1/jobs", job.replace("warn", "error"), key).problem(422, "idempotency_key_reused");
        client.send("DELETE", "/v1/tensors/replayed", new byte[0]).expect(204);
    }
}

package io.warpline.web.http;

import static io.warpline.web.Client.npy;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Connection;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What a client reads after a mistake. */
class ProblemsTest {
    private final Client client = Service.shared().client();

    @Test
    void aJobsProblemNamesTheStepTheFieldAndTheRemedy() {
        JsonNode problem = client.post(
                        "/v1/jobs",
                        "{'inputs': {'x': [[1,2,3],[4,5,6]]}, 'steps': [{'id': 'h', 'op': 'matmul', 'a': 'x', 'b': 'x'}]}")
                .problem(422, "shape_mismatch", "[2, 3]", "transposeB");

        assertThat(problem.get("step").asString()).isEqualTo("h");
        assertThat(problem.get("field").asString()).isIn("a", "b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /v1/ops/nope | {} | 404 | not_found | no op "nope"
            /v1/nope | {} | 404 | not_found | no such route
            /v1/ops/abs | {'x': [1, | 400 | malformed_body | truncated
            /v1/ops/abs | x=1 | 400 | malformed_body | line 1
            /v1/ops/abs?x=%5B1 | `` | 400 | malformed_parameter | truncated
            /v1/ops/abs | `` | 422 | invalid_argument | x is missing
            /v1/ops/abs?x=1 | {'x': 1} | 422 | invalid_argument | given twice
            /v1/ops/abs?x=1&x=2 | `` | 422 | invalid_argument | given twice
            /v1/ops/abs?x=1 | [2] | 422 | invalid_argument | no operand is left
            /v1/ops/abs?y=1 | [2] | 422 | invalid_argument | no field "y"
            /v1/ops/abs?broken+pipe=1 | [2] | 422 | invalid_argument | no field "broken pipe"
            /v1/ops/abs | [[1], [2, 3]] | 422 | shape_mismatch | item [1]
            /v1/ops/topk?k=1&store=best | [1] | 422 | invalid_argument | gives values, indices; use POST /v1/jobs
            /v1/ops/abs?format=xml | [1] | 422 | invalid_argument | json, npy, npz
            /v1/ops/abs?encoding=hex | [1] | 422 | invalid_argument | base64
            /v1/ops/abs?device=tpu | [1] | 422 | unknown_device | tpu
            /v1/ops/eye?n=1&dtype=bfloat16&format=npy | `` | 406 | not_acceptable | no bfloat16
            /v1/ops/eye?n=5000 | `` | 413 | too_large | 25000000 elements and the limit for JSON is 16777216
            /v1/jobs | [1] | 422 | invalid_argument | not a JSON object
            /v1/jobs | `` | 422 | invalid_argument | no steps
            /v1/jobs | {'steps': [{'id': 'a', 'op': 'nope'}]} | 422 | unknown_op | nope
            """)
    void mistakesAreExplained(String path, String body, int status, String code, String phrase) {
        client.post(path, body).problem(status, code, phrase);
    }

    @Test
    void aTextPartFromAWindowsFileIsNoMistake() {
        assertThat(client.postParts("/v1/ops/abs", new Client.Part("x", "\uFEFF-2\r\n"))
                        .result())
                .isEqualTo("float64 2.0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Content-Type | image/png | 415 | unsupported_format
            Content-Type | /;; | 415 | unsupported_format
            Content-Type | multipart/form-data | 400 | malformed_body
            Content-Type | multipart/form-data; boundary=b | 400 | malformed_body
            Content-Encoding | br | 415 | unsupported_format
            Content-Encoding | gzip | 400 | malformed_body
            Content-Encoding | deflate | 400 | malformed_body
            Accept | image/png | 406 | not_acceptable
            Accept | */*, application/json;q=0 | 406 | not_acceptable
            Accept | nonsense | 400 | malformed_parameter
            Warpline-Shape | 3 | 400 | malformed_parameter
            """)
    void unusableHeadersAreExplained(String name, String value, int status, String code) {
        client.post("/v1/ops/abs", "[1]", name, value).problem(status, code);
    }

    @Test
    void aFileThatWasCutShortIsBlamedByItsPart() {
        byte[] whole = npy("float32", "[1, 2, 3]");
        JsonNode problem = client.postParts(
                        "/v1/ops/add", new Part("a", whole), new Part("b", Arrays.copyOf(whole, 130)))
                .problem(400, "malformed_body", "truncated", "12 bytes");

        assertThat(problem.get("field").asString()).isEqualTo("b");
    }

    @Test
    void aJobThatFailsWhileRunningStillSaysWhereItRan() {
        Reply reply = client.post("/v1/jobs", """
                {'steps': [{'id': 'i', 'op': 'arange', 'stop': 5, 'dtype': 'int64'},
                           {'id': 'y', 'op': 'take', 'x': [1, 2], 'indices': 'i'}]}""");

        reply.problem(422, "invalid_data");
        assertThat(reply.headers().map())
                .containsKeys("warpline-job", "warpline-device", "warpline-kernels", "server-timing");
    }

    @Test
    void springsOwnRefusalsAreProblemsToo() {
        Reply reply = client.send("DELETE", "/v1/ops/add", new byte[0]);

        reply.problem(405, "method_not_allowed");
        assertThat(reply.header("Allow")).contains("GET", "POST");
        client.get("/v1/ops", "Accept", "text/csv").problem(406, "not_acceptable");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET /v1/ops/a<b HTTP/1.1 | X: y | 400 | malformed_parameter
            GET /v1/ops/%zz HTTP/1.1 | X: y | 400 | malformed_parameter
            GET /v1/ops/a%2Fb HTTP/1.1 | X: y | 400 | malformed_parameter
            GET /v1/ops HTTP/1.1 | no colon | 400 | malformed_parameter
            POST /v1/ops/abs?x=%zz HTTP/1.1 | X: y | 400 | malformed_parameter
            POST /v1/ops/abs HTTP/1.1 | Content-Length: many | 400 | malformed_parameter
            POST /v1/ops/abs HTTP/1.1 | Content-Length: 100 | 400 | malformed_body
            POST /v1/ops/abs HTTP/1.1 | Transfer-Encoding: chunked | 400 | malformed_body
            TRACE /v1/ops HTTP/1.1 | X: y | 405 | method_not_allowed
            """)
    void tomcatsOwnRefusalsAreProblemsToo(String line, String header, int status, String code) throws IOException {
        try (var connection = new Connection(Service.shared())) {
            connection
                    .write(line + "\nHost: localhost\n" + header + "\n\n[1")
                    .stopWriting()
                    .read()
                    .problem(status, code);
        }
    }
}

package io.warpline.web.jobs;

import static io.warpline.web.Client.file;
import static io.warpline.web.Client.json;
import static io.warpline.web.Client.npy;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Format;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a client sends work and takes its results. */
class CallsTest {
    private static final String A_AND_B =
            "{'a': {'dtype': 'int8', 'data': [1, 2]}, 'b': {'dtype': 'int8', 'data': [3, 4]}}";

    private final Client client = Service.shared().client();

    @Test
    void aNewcomerMultipliesTwoMatrices() {
        Reply reply = client.post("/v1/ops/matmul", "{'a': [[1,2],[3,4]], 'b': [[5,6],[7,8]]}");

        assertThat(reply.result()).isEqualTo("float64 [[19.0,22.0],[43.0,50.0]]");
        assertThat(reply.header("Warpline-Job"))
                .isEqualTo(reply.json().get("id").asString());
        assertThat(reply.header("Warpline-Device"))
                .isEqualTo(reply.json().get("device").asString());
        assertThat(reply.header("Warpline-Kernels"))
                .isEqualTo(reply.json().at("/kernels/0/name").asString());
        assertThat(reply.header("Server-Timing")).matches("decode;dur=[\\d.]+, .*compute;dur=.*total;dur=[\\d.]+");
    }

    @Test
    void curlsDefaultTypeLeavesTheBodyAlone() {
        Reply reply =
                client.post("/v1/ops/add?b=1e+1", "{'a': [1e+3]}", "Content-Type", "application/x-www-form-urlencoded");
        assertThat(reply.result()).isEqualTo("float64 [1010.0]");
    }

    @Test
    void nonFiniteResultsCanBeSentBack() {
        Reply quotients = client.post("/v1/ops/divide", "{'a': [0, 1, -1], 'b': [0, 0, 0]}");
        assertThat(quotients.result()).isEqualTo("float64 [\"NaN\",\"Infinity\",\"-Infinity\"]");

        Reply negated = client.post(
                "/v1/ops/negative", quotients.json().at("/outputs/result").toString());
        assertThat(negated.result()).isEqualTo("float64 [\"NaN\",\"-Infinity\",\"Infinity\"]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int64 | [9007199254740993,-9223372036854775808,9223372036854775807]
            uint64 | [18446744073709551615]
            float32 | [0.1,8388607.5,1.4E-45,3.4028235E38,-0.0]
            """)
    void numbersKeepTheirDigits(String dtype, String data) {
        Reply reply = client.post("/v1/ops/transpose", "{'x': {'dtype': '%s', 'data': %s}}".formatted(dtype, data));
        assertThat(reply.expect(200).text()).contains("\"data\":" + data);
    }

    @Test
    void filesGoInAsPartsAndAFileComesBack() {
        Reply reply = client.postParts(
                "/v1/ops/matmul",
                new Part("a", npy("float32", "[[1, 2]]")),
                new Part("b", file(Format.SAFETENSORS, "{'weight': {'dtype': 'float32', 'data': [[3, 4]]}}")),
                new Part("transposeB", "true"),
                new Part("format", "npy"));

        assertThat(reply.expect(200).body()).isEqualTo(npy("float32", "[[11]]"));
        assertThat(reply.header("Content-Length")).isEqualTo("132");
        assertThat(reply.header("Warpline-Job")).isNotEmpty();
    }

    @Test
    void aLoneArrayIsTheFirstOperandLeft() {
        assertThat(client.post("/v1/ops/subtract?a=10", npy("int16", "[1, 2]")).result())
                .isEqualTo("int16 [9,8]");
        assertThat(client.post("/v1/ops/sum?axis=0,2&keepdims", "[[[1, 2], [3, 4]]]")
                        .result())
                .isEqualTo("float64 [[[3.0],[7.0]]]");
    }

    @Test
    void anOpWithoutOperandsNeedsNoBody() {
        assertThat(client.post("/v1/ops/eye?n=2&dtype=int8", "").result()).isEqualTo("int8 [[1,0],[0,1]]");
    }

    @ParameterizedTest
    @EnumSource(names = {"NPZ", "SAFETENSORS"})
    void anArchiveGivesOperandsByNameAndCarriesTheResult(Format format) {
        Reply reply = client.post("/v1/ops/add", file(format, A_AND_B), "Accept", format.mediaType());

        assertThat(reply.expect(200).header("Content-Type")).isEqualTo(format.mediaType());
        assertThat(reply.body()).isEqualTo(file(format, "{'result': {'dtype': 'int8', 'data': [4, 6]}}"));
    }

    @Test
    void rawElementsAreDescribedByHeadersBothWays() {
        byte[] elements = {'{', 2, 3, 4, 5, 6};
        Reply reply = client.post(
                "/v1/ops/transpose?format=raw", elements, "Warpline-Dtype", "uint8", "Warpline-Shape", "2,3");

        assertThat(reply.expect(200).body()).containsExactly('{', 4, 2, 5, 3, 6);
        assertThat(reply.header("Warpline-Dtype")).isEqualTo("uint8");
        assertThat(reply.header("Warpline-Shape")).isEqualTo("3,2");

        Reply scalar = client.post("/v1/ops/max?format=raw", npy("uint8", "[1, 7]"));
        assertThat(scalar.expect(200).header("Warpline-Shape")).isEmpty();
    }

    @Test
    void base64ReplacesData() {
        Reply reply = client.post("/v1/ops/add?encoding=base64", A_AND_B);
        assertThat(reply.json().at("/outputs/result"))
                .hasToString("{\"dtype\":\"int8\",\"shape\":[2],\"base64\":\"BAY=\"}");
    }

    @Test
    void everyMemberOfAGzipBodyIsRead() throws IOException {
        var body = new ByteArrayOutputStream();
        for (String member : new String[] {"[1, ", "", "2]"}) {
            try (var out = new GZIPOutputStream(body)) {
                out.write(Client.json(member));
            }
        }
        assertThat(client.post("/v1/ops/abs", body.toByteArray(), "Content-Encoding", "gzip")
                        .result())
                .isEqualTo("float64 [1.0,2.0]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "deflate"})
    void aCompressedBodyIsInflated(String coding) throws IOException {
        var body = new ByteArrayOutputStream();
        try (var out = coding.equals("gzip") ? new GZIPOutputStream(body) : new DeflaterOutputStream(body)) {
            out.write(json(A_AND_B));
        }
        assertThat(client.post("/v1/ops/add", body.toByteArray(), "Content-Encoding", coding)
                        .result())
                .isEqualTo("int8 [4,6]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int8 | text/html, image/gif, *; q=.2, */*; q=.2 | application/json
            int8 | */*, application/x-npy | application/x-npy
            int8 | application/json;q=0.5, application/x-npz | application/x-npz
            bfloat16 | application/x-npy, application/x-safetensors | application/x-safetensors
            """)
    void acceptPicksTheBestFormatThatCanCarryTheResult(String dtype, String accept, String expected) {
        Reply reply = client.post("/v1/ops/eye?n=1&dtype=" + dtype, "", "Accept", accept);
        assertThat(reply.expect(200).header("Content-Type")).isEqualTo(expected);
    }

    @Test
    void aJobChainsSteps() {
        Reply reply = client.post("/v1/jobs", """
                {'inputs': {'x': [[1, -2], [3, 4]]},
                 'steps': [{'id': 'y', 'op': 'maximum', 'a': 'x', 'b': 0}, {'id': 'total', 'op': 'sum', 'x': 'y'}],
                 'outputs': ['y', 'total']}""");

        assertThat(reply.output("y")).isEqualTo("float64 [[1.0,0.0],[3.0,4.0]]");
        assertThat(reply.output("total")).isEqualTo("float64 8.0");
    }

    @Test
    void aJobTakesItsInputsFromParts() {
        Reply reply = client.postParts(
                "/v1/jobs",
                new Part("pair", file(Format.NPZ, A_AND_B)),
                new Part("job", "\uFEFF{'steps': [{'id': 'all', 'op': 'concat', 'arrays': ['a', 'b', 'c', [7]]}]}"),
                new Part("c", npy("int8", "[5, 6]")),
                new Part("format", "npy"));

        assertThat(reply.expect(200).body()).isEqualTo(npy("int8", "[1, 2, 3, 4, 5, 6, 7]"));
    }

    @Test
    void aDryRunTellsWhatALargeJobWouldTake() {
        Reply reply = client.post("/v1/ops/eye", "{'n': 8192, 'dtype': 'float32', 'dryRun': true}")
                .expect(200);

        assertThat(reply.json().at("/outputs/result")).hasToString("{\"dtype\":\"float32\",\"shape\":[8192,8192]}");
        assertThat(reply.json().get("peakBytes").asLong()).isGreaterThanOrEqualTo(4L * 8192 * 8192);
        assertThat(reply.json().get("kernels")).hasSize(1);
    }
}

package io.warpline.web.programs;

import static io.warpline.onnx.OnnxFiles.FLOAT;
import static io.warpline.onnx.OnnxFiles.INT64;
import static io.warpline.onnx.OnnxFiles.attribute;
import static io.warpline.onnx.OnnxFiles.external;
import static io.warpline.onnx.OnnxFiles.floats;
import static io.warpline.onnx.OnnxFiles.input;
import static io.warpline.onnx.OnnxFiles.integers;
import static io.warpline.onnx.OnnxFiles.layer;
import static io.warpline.onnx.OnnxFiles.model;
import static io.warpline.onnx.OnnxFiles.node;
import static io.warpline.onnx.OnnxFiles.output;
import static io.warpline.onnx.OnnxFiles.raw;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Format;
import io.warpline.onnx.OnnxFiles;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** ONNX models on the routes of programs, as a client uses them. */
class ModelsTest {
    private static final String PATH = "/v1/programs/net";

    private final Client client = Service.shared().client();

    @AfterEach
    void deleteAll() {
        client.send("DELETE", "/v1/programs/net.outer", new byte[0]);
        client.send("DELETE", PATH, new byte[0]);
    }

    private Reply put(byte[] model) {
        return client.send("PUT", PATH, model);
    }

    private String call(String body) {
        return client.post(PATH, body).output("y");
    }

    @Test
    void aModelIsAProgram() {
        JsonNode described = put(layer(2)).expect(201).json();

        assertThat(described.get("outputs")).hasToString("{\"y\":{\"dtype\":\"float32\",\"shape\":[\"batch\",1]}}");
        assertThat(described.get("batches").asBoolean()).isTrue();
        assertThat(call("[[1, 1], [2, 0]]")).isEqualTo("float32 [[3.0],[4.0]]");
        assertThat(client.get(PATH + "/source").expect(200).body()).isEqualTo(layer(2));
        assertThat(client.post(
                                "/v2/models/net/infer",
                                "{'inputs': [{'name': 'x', 'datatype': 'FP32', 'shape': [1, 2], 'data': [1, 5]}]}")
                        .expect(200)
                        .json()
                        .at("/outputs/0/data"))
                .hasToString("[7.0]");

        client.send("PUT", "/v1/programs/net.outer", Client.json("""
                        {'parameters': {'x': {'dtype': 'float32', 'shape': ['n', 2]}},
                         'steps': [{'id': 'a', 'program': 'net', 'x': 'x'}, {'id': 'b', 'program': 'net', 'x': 'x'},
                                   {'id': 'y', 'op': 'multiply', 'a': 'a.y', 'b': 'b.y'}]}""")).expect(201);
        put(layer(5)).expect(200);
        assertThat(call("[[1, 1]]")).isEqualTo("float32 [[6.0]]");
        assertThat(client.post("/v1/programs/net.outer", "[[1, 1]]").output("y"))
                .isEqualTo("float32 [[9.0]]");
    }

    @Test
    void aModelRunsInTheBackground() {
        put(layer(2)).expect(201);
        String job = client.post(PATH, "[[1, 1]]", "Prefer", "respond-async")
                .expect(202)
                .header("Location");

        JsonNode ended = client.get(job + "?wait=30").json();
        assertThat(ended.get("status").asString()).isEqualTo("succeeded");
        assertThat(ended.at("/progress/done")).isEqualTo(ended.at("/progress/total"));
        assertThat(client.get(job + "/outputs/y").expect(200).text()).contains("[[3.0]]");
    }

    @Test
    void aBackgroundCallKeepsNamesThatNoPathCanHold() {
        put(model(17, input("x\n/0", FLOAT, 1), node("Neg", "x\n/0", "../y\t:0"), output("../y\t:0", FLOAT, 1)))
                .expect(201);
        String job =
                client.post(PATH, "[3]", "Prefer", "respond-async").expect(202).header("Location");

        assertThat(client.get(job + "?wait=30").json().get("status").asString()).isEqualTo("succeeded");
        assertThat(client.get(job + "/outputs/~0").expect(200).text()).contains("[-3.0]");
    }

    @Test
    void aModelOfImagesIsCheckedWithTheUsualSizes() {
        JsonNode described = put(model(
                        17,
                        input("x", FLOAT, "batch", "channels", "height", "width"),
                        integers("patches", List.of(3), 0, 196, 768),
                        node("Reshape", "x patches", "y"),
                        output("y", FLOAT, "a", "b", "c")))
                .expect(201)
                .json();

        assertThat(described.at("/outputs/y/shape")).hasToString("[\"batch\",196,768]");
        assertThat(described.get("batches").asBoolean()).isTrue();
    }

    @Test
    void aRetriedPutMakesNoSecondVersion() {
        String[] key = {"Idempotency-Key", UUID.randomUUID().toString()};
        JsonNode first = client.send("PUT", PATH, layer(2), key).expect(201).json();

        assertThat(client.send("PUT", PATH, layer(2), key).json()).isEqualTo(first);
        assertThat(client.send("PUT", PATH, layer(3), key).json().get("code").asString())
                .isEqualTo("idempotency_key_reused");
    }

    @Test
    void everySampleIsServed() {
        OnnxFiles.samples().forEach(sample -> assertThat(put(sample).status()).isIn(200, 201));
    }

    @Test
    void whatIsNoWholeModelIsRefusedAndTheLastVersionServes() throws IOException {
        byte[] whole = layer(2);
        put(whole).expect(201);

        for (int length = 1; length < whole.length; length++) {
            put(Arrays.copyOf(whole, length)).problem(400, "malformed_body", "cut short");
        }
        var checkpoint = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(checkpoint)) {
            zip.putNextEntry(new ZipEntry("archive/data.pkl"));
        }
        byte[] pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n".getBytes(ISO_8859_1);
        put(checkpoint.toByteArray()).problem(400, "malformed_body", "PyTorch checkpoint", "torch.onnx.export");
        put(pointer).problem(400, "malformed_body", "Git LFS");
        putParts(new Part("model", checkpoint.toByteArray())).problem(400, "malformed_body", "PyTorch checkpoint");
        putParts(new Part("model", pointer)).problem(400, "malformed_body", "Git LFS");
        putParts(new Part("model", Client.file(Format.SAFETENSORS, "{'w': {'dtype': 'int8', 'data': [1]}}")))
                .problem(400, "malformed_body", "safetensors", "no graph");
        putParts(new Part("model", "")).problem(400, "malformed_body", "cut short");
        client.send("PUT", PATH + "?precision=half", whole).problem(422, "invalid_argument", "bfloat16");

        assertThat(call("[[1, 1]]")).isEqualTo("float32 [[3.0]]");
    }

    private Reply putParts(Part... parts) {
        return client.sendParts("PUT", PATH, parts);
    }

    @Test
    void allThatIsMissingIsListedAtOnce() {
        put(model(
                        17,
                        input("x", FLOAT, 2),
                        input("text", 8, 2),
                        node("Frobnicate", "x", "a"),
                        node("Twiddle", "a", "b"),
                        node("Neg", "b", "y", attribute("twice", 1)),
                        output("y", FLOAT, 2)))
                .problem(422, "unknown_op", "Frobnicate, Neg with the attribute twice, Twiddle", "string");
        put(model(6, input("x", FLOAT), node("Neg", "x", "y"), output("y", FLOAT)))
                .problem(422, "unknown_op", "opset 6");
    }

    @Test
    void aGraphThatCannotRunIsRefused() {
        put(model(17, node("Neg", "x", "y"), output("y", FLOAT)))
                .problem(400, "malformed_body", "\"x\", which nothing gives");
        put(model(17, node("Neg", "x", "y"), node("Neg", "y", "x"), output("y", FLOAT)))
                .problem(400, "malformed_body", "cycle");
        JsonNode problem = put(model(17, input("x", FLOAT, 2, 3), node("MatMul", "x x", "y"), output("y", FLOAT)))
                .problem(422, "shape_mismatch", "MatMul");
        assertThat(problem.get("step").asString()).isEqualTo("y");
    }

    @Test
    void aModelThatNoDeviceCanHoldIsRefusedAndTheLastVersionServes() {
        put(layer(2)).expect(201);
        put(model(
                        17,
                        input("x", FLOAT),
                        integers("shape", List.of(2), 1 << 20, 1 << 20),
                        node("Expand", "x shape", "y"),
                        output("y", FLOAT)))
                .problem(413, "too_large", "of memory on cpu", "; put a smaller model");
        assertThat(call("[[1, 1]]")).isEqualTo("float32 [[3.0]]");
    }

    @Test
    void externalDataComesOnlyFromTheParts() {
        byte[] model = model(
                17,
                input("x", FLOAT, 2),
                external("w", List.of(2), "../w.bin", 4),
                node("Mul", "x w", "y"),
                output("y", FLOAT, 2));
        Part weights = new Part("../w.bin", raw(new float[100]));
        System.arraycopy(raw(9, 2, 3), 0, weights.content(), 0, 12);

        put(model).problem(422, "invalid_argument", "\"../w.bin\"", "as a part");
        putParts(new Part("model", model), weights, new Part("spare", new byte[999]))
                .problem(422, "invalid_argument", "spare");
        putParts(weights, new Part("model", model), new Part("precision", "tf32"))
                .expect(201);
        assertThat(call("[1, 10]")).isEqualTo("float32 [2.0,30.0]");
    }

    @Test
    void aDocumentMayStillHaveAnInputCalledModel() {
        putParts(
                        new Part("model", Client.npy("float32", "[2, 3]")),
                        new Part("job", Client.json("{'steps': [{'id': 'y', 'op': 'negative', 'x': 'model'}]}")))
                .expect(201);
        assertThat(call("{}")).isEqualTo("float32 [-2.0,-3.0]");
    }

    @Test
    void anInputWithAnInitializerIsOptionalAndNamesMayHoldAnything() {
        JsonNode described = put(model(
                        17,
                        input("a/b:0", FLOAT, 2),
                        input("format", FLOAT, 2),
                        floats("format", List.of(2), 1, 2),
                        node("Add", "a/b:0 format", "ü.y:1"),
                        output("ü.y:1", FLOAT, 2)))
                .expect(201)
                .json();

        assertThat(described.at("/parameters/format/optional").asBoolean()).isTrue();
        assertThat(client.post(PATH, "[1, 1]").output("ü.y:1")).isEqualTo("float32 [2.0,3.0]");
        assertThat(client.post(PATH, "{'a/b:0': [1, 1], 'inputs': {'format': [5, 6]}}")
                        .output("ü.y:1"))
                .isEqualTo("float32 [6.0,7.0]");
    }

    @Test
    void aCachedPlanServesOnlyTheShapeThatItsArgumentGave() {
        put(model(
                        17,
                        input("x", FLOAT, 2),
                        input("s", INT64, 2),
                        node("Reshape", "x s", "y"),
                        output("y", FLOAT, "a", "b")))
                .expect(201);
        String step =
                "{'inputs': {'x': {'dtype': 'float32', 'data': [1, 2]}}, 'steps': [{'id': 'm', 'program': 'net', 'x': 'x', 's': %s}]}";

        for (int call = 0; call < 3; call++) {
            assertThat(call("{'x': [1, 2], 's': [1, 2]}")).isEqualTo("float32 [[1.0,2.0]]");
            assertThat(client.post("/v1/jobs", step.formatted("[1, 2]")).output("m.y"))
                    .isEqualTo("float32 [[1.0,2.0]]");
        }
        assertThat(call("{'x': [1, 2], 's': [2, 1]}")).isEqualTo("float32 [[1.0],[2.0]]");
        assertThat(client.post("/v1/jobs", step.formatted("[2, 1]")).output("m.y"))
                .isEqualTo("float32 [[1.0],[2.0]]");
    }

    @Test
    void aModelThatComputesWithItsNumberOfRowsIsNotBatched() {
        for (int axis = 0; axis < 2; axis++) {
            Reply reply = put(model(
                    17,
                    input("x", FLOAT, "batch", "length"),
                    integers("axis", List.of(), axis),
                    node("Shape", "x", "shape"),
                    node("Gather", "shape axis", "extent"),
                    node("Cast", "extent", "divisor", attribute("to", FLOAT)),
                    node("Div", "x divisor", "y"),
                    output("y", FLOAT, "batch", "length")));
            assertThat(reply.json().get("batches").asBoolean()).as(reply::text).isEqualTo(axis == 1);
        }
    }
}

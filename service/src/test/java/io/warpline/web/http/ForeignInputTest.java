package io.warpline.web.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies as other programs write them: each is served, or refused with what it is and what to send. */
class ForeignInputTest {
    private static final String SUM_OF_X = "{'steps': [{'id': 'y', 'op': 'sum', 'x': 'x'}]}";

    private final Client client = Service.shared().client();

    /** A zip archive in which each .npy file is an array, but format.npy holds a string, as SciPy's does. */
    private static byte[] zip(String... files) throws IOException {
        var archive = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(archive)) {
            for (String file : files) {
                zip.putNextEntry(new ZipEntry(file));
                String array = new String(Client.npy("int8", "[1, 2, 3]"), ISO_8859_1);
                String content = file.equals("format.npy") ? array.replace("|i1", "|S3") : array;
                zip.write((file.endsWith(".npy") ? content : "other").getBytes(ISO_8859_1));
            }
        }
        return archive.toByteArray();
    }

    private void refusedEverywhere(byte[] file, String... phrases) {
        client.post("/v1/ops/sum", file).problem(400, "malformed_body", phrases);
        client.send("PUT", "/v1/tensors/foreign", file).problem(400, "malformed_body", phrases);
        client.postParts("/v1/ops/sum", new Part("x", file)).problem(400, "malformed_body", phrases);
        client.postParts("/v1/jobs", new Part("job", SUM_OF_X), new Part("x", file))
                .problem(400, "malformed_body", phrases);
    }

    @ParameterizedTest
    @CsvSource({
        "model/data.pkl model/byteorder model/data/0 model/version, torch.save, safetensors",
        "[Content_Types].xml xl/workbook.xml xl/worksheets/sheet1.xml, Excel workbook, CSV",
        "mimetype content.xml, .ods, CSV",
        "config.json model.weights.h5, Keras, get_weights",
        "prices.csv, prices.csv, numpy.savez",
        "indices.npy indptr.npy format.npy shape.npy data.npy, SciPy sparse, toarray",
        "row.npy col.npy format.npy shape.npy data.npy, SciPy sparse, toarray",
    })
    void aZipOfAnotherKindIsNamed(String files, String kind, String remedy) throws IOException {
        refusedEverywhere(zip(files.split(" ", -1)), kind, remedy);
    }

    @Test
    void arraysBesideOtherFilesAreStillRead() throws IOException {
        byte[] archive = zip("x.npy", "run/data.pkl", "format.npy", "shape.npy", "data.npy");

        assertThat(client.postParts("/v1/jobs", new Part("job", SUM_OF_X), new Part("files", archive))
                        .output("y"))
                .isEqualTo("int64 6");
    }

    @ParameterizedTest
    @CsvSource({
        "80028a0a6cfc9c46f9206aa850192e80, torch.save",
        "8004950b00000000000000, pickle",
        "894844460d0a1a0a, HDF5",
        "5041523115041510, Parquet",
        "d0cf11e0a1b11ae1, .xls",
        "4d41544c414220352e30204d41542d66, MATLAB",
        "76657273696f6e2068747470733a2f2f, git lfs pull",
    })
    void aFileIsNamedByItsFirstBytes(String start, String kind) {
        refusedEverywhere(HexFormat.of().parseHex(start), kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{x: [1, 2]}", "'{x:[1,2]}'", "{'x': [1, 2]}", "{\\\"x\\\": [1, 2]}"})
    void jsonThatLostItsQuotesIsToldToComeAsAFile(String json) {
        refusedEverywhere(json.getBytes(UTF_8), "double quotes", "Windows shell", "--data-binary @");
    }

    @Test
    void aPartIsRefusedForItsCommentOrForBeingEmpty() {
        refusedEverywhere("// exported today\n[1, 2]".getBytes(UTF_8), "JSON has no comments");
        client.postParts("/v1/ops/sum", new Part("x", "")).problem(422, "invalid_argument", "is empty");
    }

    @Test
    void aJobWhoseScalarsAreListsOfOneIsServed() {
        Reply reply = client.post("/v1/jobs", """
                {'inputs': {'x': {'dtype': ['float32'], 'data': [1, 3, 2]}},
                 'steps': [{'id': ['best'], 'op': ['topk'], 'x': ['x'], 'k': [2], 'largest': [false]},
                           {'id': ['y'], 'op': ['sum'], 'x': ['best.values'], 'keepdims': [true]}],
                 'outputs': [['y']], 'timeout': [60], 'format': ['json']}""");

        assertThat(reply.output("y")).isEqualTo("float32 [3.0]");
        client.post("/v1/ops/topk", "{'x': [1, 3, 2], 'k': [1, 2]}").problem(422, "invalid_argument", "k must be");
        client.post("/v1/ops/topk", "{'x': [1, 3, 2], 'k': [[2]]}").problem(422, "invalid_argument", "k must be");
    }

    @Test
    void rsWordsAreNumbersInATensorAndNamesElsewhere() {
        assertThat(client.post("/v1/ops/negative", "{'x': [[1, 'Inf'], ['-Inf', 'NA']]}")
                        .result())
                .isEqualTo("float64 [[-1.0,\"-Infinity\"],[\"Infinity\",\"NaN\"]]");
        assertThat(client.post("/v1/ops/abs", "{'x': {'dtype': 'float32', 'data': ['NA']}}")
                        .result())
                .isEqualTo("float32 [\"NaN\"]");
        assertThat(client.post("/v1/jobs", """
                                {'inputs': {'EU': [1], 'Inf': [2]},
                                 'steps': [{'id': 'NA', 'op': 'concat', 'arrays': ['Inf', 'EU']}], 'outputs': ['NA']}""").output("NA")).isEqualTo("float64 [2.0,1.0]");
        client.post("/v1/ops/clip", "{'x': [1], 'max': ['Inf']}").problem(422, "unknown_name", "\"Infinity\"");
        client.post("/v1/ops/abs", "{'x': {'dtype': 'int32', 'data': [1, 'NA']}}")
                .problem(422, "invalid_data", "NaN");
    }
}

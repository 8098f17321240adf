package io.warpline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Input at and past every limit, sent to the packaged jar with a heap of 256 MiB. */
class BadInputIT {
    private static final String ABS = "/v1/ops/abs";
    private static final String INFER = "/v2/models/abs/infer";

    private static ServiceProcess service;
    private static Client client;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        service = ServiceProcess.start(
                folder, "-Xmx256m", "--warpline.limits.body-size=128MB", "--warpline.limits.json-body-size=64MB");
        client = new Client(service.url()::getPort);
    }

    @AfterEach
    void theServiceIsUnharmed() {
        assertThat(client.post(ABS, "[-1]").result()).isEqualTo("float64 [1.0]");
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
        assertThat(service.output()).doesNotContain("OutOfMemoryError", "ERROR");
    }

    private static String joined(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
    }

    private static byte[] npy(String shape) {
        String header = "{'descr': '|u1', 'fortran_order': False, 'shape': (" + shape + ")}";
        return ("\u0093NUMPY\1\0" + (char) header.length() + "\0" + header).getBytes(ISO_8859_1);
    }

    private static byte[] safetensors(String header) {
        return ByteBuffer.allocate(8 + header.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(header.length())
                .put(Client.json(header))
                .array();
    }

    private static byte[] gzip(byte[] content, int times) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var member = new GZIPOutputStream(out)) {
            member.write(content);
        }
        return out.toString(ISO_8859_1).repeat(times).getBytes(ISO_8859_1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            100000, 100000         | 134217728
            4294967296, 4294967296 | 17592186044416
            0, 4294967296, 65536   | 17592186044416
            1,1,1,1,1,1,1,1,1      | limit is 8
            """)
    void aHeaderDeclaresAHugeShape(String shape, String limit) {
        client.post(ABS, npy(shape)).problem(413, "too_large", limit);
        client.send("PUT", "/v1/tensors/huge", npy(shape)).problem(413, "too_large", limit);
        client.post(ABS, "1", "Warpline-Dtype", "int8", "Warpline-Shape", shape).problem(413, "too_large", limit);
        client.post(
                        ABS,
                        safetensors(
                                "{'x': {'dtype': 'U8', 'shape': [" + shape + "], 'data_offsets': [0, 10000000000]}}"))
                .problem(413, "too_large", limit);
        long bytes = shape.startsWith("100000,") ? 10_000_000_000L : 1;
        client.post(
                        INFER,
                        "{'inputs': [{'name': 'x', 'datatype': 'UINT8', 'shape': [%s], 'parameters': {'binary_data_size': %d}}]}"
                                .formatted(shape, bytes))
                .inferenceProblem(413, "too_large", limit);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            full       | {'shape': [1000000, 1000000], 'value': 1, 'format': 'npy'}
            full       | {'shape': [4294967296, 4294967296], 'value': 1}
            full       | {'shape': [1000000000000, 0], 'value': 1}
            full       | {'shape': [16777217], 'value': true}
            full       | {'shape': [1, 1, 1, 1, 1, 1, 1, 1, 1], 'value': 1}
            eye        | {'n': 9223372036854775807}
            arange     | {'stop': 1e308, 'step': 5e-324}
            thread_map | {'grid': [2147483647, 65535, 65535], 'block': 1024}
            sum        | {'x': {'dtype': 'int8', 'shape': [1000000000000, 0], 'data': []}, 'axis': 1, 'format': 'raw'}
            """)
    void aFewBytesAskForAHugeResult(String op, String body) {
        client.post("/v1/ops/" + op, body).problem(413, "too_large");
    }

    @Test
    void anArchiveOrABodyInflatesWithoutEnd() throws IOException {
        var archive = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(archive)) {
            zip.setLevel(1);
            zip.putNextEntry(new ZipEntry("notes.txt"));
            zip.write(new byte[129 << 20]);
        }
        client.post(ABS, archive.toByteArray()).problem(413, "too_large", "134217728");
        byte[] spaces = gzip(Client.json(" ".repeat(1 << 20)), 10_000);
        client.post(ABS, spaces, "Content-Encoding", "gzip").problem(413, "too_large", "67108864");
        client.post(INFER, spaces, "Content-Encoding", "gzip").inferenceProblem(413, "too_large", "67108864");
    }

    @Test
    void aGzipBodyHasEndlessEmptyMembers() throws IOException {
        client.post(ABS, gzip(new byte[0], 200_000), "Content-Encoding", "gzip").problem(400, "malformed_body", "gzip");
    }

    @Test
    void aGzipHeaderHasAnEndlessFileName() {
        byte[] body = ("\u001F\u008B\b\b\0\0\0\0\0\0" + "n".repeat(1 << 20)).getBytes(ISO_8859_1);
        client.post(ABS, body, "Content-Encoding", "gzip").problem(400, "malformed_body", "gzip");
    }

    @Test
    void aZipDirectoryWouldFillTheHeap() throws IOException {
        var archive = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(archive)) {
            for (int i = 0; i < 500_000; i++) {
                var empty = new ZipEntry(Integer.toString(i));
                empty.setMethod(ZipEntry.STORED);
                empty.setSize(0);
                empty.setCrc(0);
                zip.putNextEntry(empty);
            }
        }
        client.post(ABS, archive.toByteArray()).problem(413, "too_large");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``    | [     | depth
            ``    | {'a': | depth
            [     | 1     | digits
            [0.   | 0     | digits
            {'    | a     | length
            [     | {},   | 65536
            [     | 'a',  | 65536
            """)
    void jsonRunsOn(String start, String unit, String limit) {
        byte[] body = Client.json(start + unit.repeat(4_000_000));

        client.post(ABS, body).problem(413, "too_large", limit);
        client.post(INFER, body).inferenceProblem(413, "too_large", limit);
        client.post("/v1/experiments/gpu-vs-cpu", body).problem(413, "too_large", limit);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'inputs': [MANY]}
            {'outputs': [MANY]}
            {'inputs': [{'name': 'x', 'datatype': 'INT8', 'shape': [MANY], 'data': []}]}
            {'inputs': [{'name': 'x', 'datatype': 'INT8', 'shape': [1], 'data': [1], 'parameters': {'binary_data_size': [MANY]}}]}
            {'parameters': {'x': 1, 'axis': [MANY]}}
            {'parameters': {'x': 1, 'axis': 'MANY'}}
            {'id': 'MANY'}
            """)
    void anInferenceHasMillionsOfItemsWhereAFewBelong(String document) {
        Reply reply = client.post("/v2/models/sum/infer", document.replace("MANY", "0,".repeat(20_000_000) + "0"));

        assertThat(reply.status()).isIn(413, 422);
        assertThat(reply.body().length).isLessThan(1000);
    }

    @Test
    void aSafetensorsHeaderHasEndlessLabels() {
        String labels = joined(60_000, i -> "'" + "k".repeat(1000) + i + "':''");

        client.post(ABS, safetensors("{'__metadata__': {" + labels + "}}")).problem(413, "too_large", "characters");
    }

    @Test
    void aBodyHasTooManyParts() {
        client.postParts(
                        ABS,
                        IntStream.range(0, 4097)
                                .mapToObj(i -> new Client.Part("p" + i, "1"))
                                .toArray(Client.Part[]::new))
                .problem(413, "too_large", "4096");
    }

    @Test
    void aJobHasTooManyStepsOrOperands() {
        client.post("/v1/jobs", "{'steps': [" + joined(1001, "{'id': 's%d', 'op': 'eye', 'n': 1}"::formatted) + "]}")
                .problem(413, "too_large", "1000");

        String arrays = joined(1024, _ -> "[1]");
        client.post(
                        "/v1/jobs",
                        "{'steps': ["
                                + joined(1000, i -> "{'id': 's" + i + "', 'op': 'concat', 'arrays': [" + arrays + "]}")
                                + "]}")
                .problem(413, "too_large", "operands");
    }

    @Test
    void aLongChainOfViewsFeedsManyKernels() {
        String views = joined(990, i -> "{'id': 'v%d', 'op': 'transpose', 'x': 'v%d'}".formatted(i + 1, i));
        String arrays = joined(1024, _ -> "'v990'");
        String job = "{'inputs': {'v0': [1, 2]}, 'steps': [" + views + ", {'id': 'all', 'op': 'concat', 'arrays': ["
                + arrays + "]}]}";

        assertThat(client.post("/v1/jobs", job).expect(200).body().length).isLessThan(500_000);
    }

    /** Each of these would hold tens of megabytes of heap. */
    @Test
    void manyBodiesAreEachJustInsideTheLimits() {
        byte[] body = Client.json("{" + joined(32_000, i -> "'" + "\u0142".repeat(120) + i + "': {}") + "}");
        List<CompletableFuture<Reply>> replies = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> client.post(ABS, body), Thread::startVirtualThread))
                .limit(32)
                .toList();

        assertThat(replies)
                .allSatisfy(reply -> assertThat(reply.join().status()).isIn(422, 429));
        client.post(ABS, body).problem(422, "invalid_argument");
    }

    @Test
    void numbersTakeNoHeap() {
        assertThat(client.post("/v1/ops/sum", "[" + "1,".repeat(30_000_000) + "1]")
                        .result())
                .isEqualTo("float64 3.0000001E7");
        String input = "{'name': 'x', 'datatype': 'INT8', 'shape': [30000001], 'data': [%s1]}"
                .formatted("1,".repeat(30_000_000));
        assertThat(client.post("/v2/models/sum/infer", "{'inputs': [" + input + "]}")
                        .expect(200)
                        .text())
                .contains("\"data\":[30000001]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'id': 'y', 'op': 'sum', 'x': 'x'}                                         | 4000000, 4000000
            {'id': 'y', 'op': 'argmax', 'x': 'x', 'axis': 0}                           | 1000000000, 1000
            {'id': 'y', 'op': 'var', 'x': 'x', 'axis': 1}                              | 1000, 1000000000
            {'id': 'm', 'op': 'matmul', 'a': 'x', 'b': 'x'}, {'id': 'y', 'op': 'max', 'x': 'm'} | 6000, 6000
            """)
    void endlessWorkStopsAtItsTimeout(String steps, String shape) {
        String job =
                "{'timeout': 0.3, 'device': 'cpu', 'steps': [{'id': 'x', 'op': 'full', 'dtype': 'int8', 'value': 1, 'shape': [%s]}, %s]}"
                        .formatted(shape, steps);

        client.post("/v1/jobs", job).problem(504, "timeout");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                              | {'\\ud800': 1}            | 400
            ``                              | {'x': '\\udc00\\u0000'}   | 422
            ?%ff%00=1                       | [1]                       | 422
            ?timeout=1e999999999            | [1]                       | 422
            ?device=cuda:99999999999999999  | [1]                       | 422
            ?timeout=1e9                    | [1]                       | 200
            ``                              | [1e-99999999999999999999] | 200
            ``                              | [0e99999999999999999999]  | 200
            """)
    void oddTextIsNoFault(String query, String body, int status) {
        assertThat(client.post(ABS + query, body).expect(status).json().isObject())
                .isTrue();
    }
}

package io.warpline.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.Format;
import io.warpline.onnx.OnnxFiles;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.Client;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** What Jazzer is pointed at. Any input may be refused with a {@link Problem}; all else that is thrown is a fault. */
public enum Target {
    NPY,
    NPZ,
    SAFETENSORS,
    JSON,
    CSV,
    PARQUET,
    ARROW,
    MULTIPART,
    INFERENCE,
    ONNX,
    PLANNER;

    private static final String TENSORS =
            "{'a': {'dtype': 'float32', 'data': [[1, 2], [3, 4]]}, 'b': {'dtype': 'bool', 'data': []}}";

    private static List<Target> chosen;

    public static void fuzzerInitialize(String[] arguments) {
        chosen = Stream.of(arguments).map(Target::valueOf).toList();
    }

    /** The first byte picks one of the chosen targets. They share a process, since Jazzer takes seconds to start. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length > 0) {
            chosen.get(Math.floorMod(input[0], chosen.size())).check(Arrays.copyOfRange(input, 1, input.length));
        }
    }

    private void check(byte[] input) throws IOException {
        switch (this) {
            case PLANNER -> Jobs.check(input);
            case ONNX -> Models.check(input);
            case INFERENCE -> Jobs.checkInference(input);
            case MULTIPART -> Bodies.check(input, "multipart/form-data; boundary=b");
            default -> Bodies.check(input, Format.valueOf(name()).mediaType());
        }
    }

    /** The code of a refusal that a client could have earned. */
    static Code fair(Problem problem) {
        if (problem.code() == Code.INTERNAL) {
            throw new AssertionError(problem.detail(), problem);
        }
        return problem.code();
    }

    /** Valid inputs, for the fuzzer to start from. */
    List<byte[]> seeds() throws IOException {
        byte[] npy = Client.npy("int16", "[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]");
        return switch (this) {
            case NPY ->
                List.of(
                        npy,
                        new String(npy, ISO_8859_1)
                                .replace("False", "True ")
                                .replace("<", ">")
                                .getBytes(ISO_8859_1));
            case NPZ -> List.of(Client.file(Format.NPZ, TENSORS), deflated(npy));
            case SAFETENSORS -> List.of(Client.file(Format.SAFETENSORS, TENSORS));
            case JSON ->
                List.of(
                        Client.json(TENSORS),
                        Client.json(
                                "[[1e3, -0, .5, +1., 8388607.5], [NaN, '-Infinity', true, 18446744073709551615, 1e-400]]"),
                        Client.json("{'dtype': 'int16', 'shape': [2], 'base64': 'AQACAA=='}"),
                        Client.json("[null, 'name', {'\\u00e9': [[]]}]"),
                        "[1.5]".getBytes(UTF_16));
            case CSV ->
                Stream.of(
                                "Title,\n,a,\"b\"\n# note\n0,\"1,234.5\",NA\n\n1,-2e3,TRUE\n",
                                "\uFEFFsep=;\r\na;b\r\n1.234,5;#N/A\r\n",
                                "\"x\"\n\"1\" 1.5\n\"2\" inf\n",
                                "0\t1\t2\n1 234,5\t\t3\n",
                                "1,234\n\"\"\n5\n")
                        .map(text -> text.getBytes(UTF_8))
                        .toList();
            case ONNX -> OnnxFiles.samples();
            case PARQUET -> tables("*.parquet");
            case ARROW -> tables("*.arrow");
            case MULTIPART ->
                Stream.of(npy, deflated(npy), Client.json(TENSORS), "0,-2.5e+1,True".getBytes(UTF_8))
                        .map(content -> ("--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n"
                                        + new String(content, ISO_8859_1)
                                        + "\r\n--b\r\nContent-Disposition: form-data; name=b\r\nWarpline-Dtype: int8\r\n"
                                        + "Warpline-Shape: 1,2\r\n\r\nxy\r\n--b--\r\n")
                                .getBytes(ISO_8859_1))
                        .toList();
            case INFERENCE -> List.of(Client.json("""
                        {'id': 'a', 'inputs': [{'name': 'arrays.0', 'datatype': 'FP16', 'shape': [1, 2], 'data': [1, 2.5]}],\
                        'parameters': {'axis': '1', 'timeout': 0}, 'outputs': [{'name': 'result', 'parameters': {'binary_data': true}}]}\
                        """), Client.json("""
                        {'inputs': [{'name': 'arrays.0', 'datatype': 'BOOL', 'shape': [2], 'parameters': {'binary_data_size': 2}}]}
                        xy\
                        """));
            case PLANNER -> {
                Random random = new Random(1);
                yield Stream.generate(() -> new byte[200])
                        .limit(50)
                        .peek(random::nextBytes)
                        .toList();
            }
        };
    }

    private static List<byte[]> tables(String glob) throws IOException {
        var files = new TreeMap<Path, byte[]>();
        try (var found = Files.newDirectoryStream(Path.of("src/test/resources/tables"), glob)) {
            for (Path file : found) {
                files.put(file, Files.readAllBytes(file));
            }
        }
        return List.copyOf(files.values());
    }

    private static byte[] deflated(byte[] npy) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(out)) {
            ZipEntry entry = new ZipEntry("x.npy");
            entry.setTime(0);
            zip.putNextEntry(entry);
            zip.write(npy);
        }
        return out.toByteArray();
    }
}

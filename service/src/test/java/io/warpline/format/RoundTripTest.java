package io.warpline.format;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.assertRefused;
import static io.warpline.format.CodecFixture.bytes;
import static io.warpline.format.CodecFixture.decode;
import static io.warpline.format.CodecFixture.encode;
import static io.warpline.format.CodecFixture.members;
import static io.warpline.format.CodecFixture.single;
import static io.warpline.format.CodecFixture.tensor;
import static io.warpline.format.CodecFixture.trickle;
import static io.warpline.format.CodecFixture.typed;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.binary.Raw;
import io.warpline.format.binary.SavedByNumpy;
import io.warpline.format.io.Limits;
import io.warpline.format.json.Json;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoundTripTest {
    private static final Map<String, String> MULTIPART =
            Map.of("Content-Type", "multipart/form-data; Boundary=\"--b\"");

    @Provide
    Arbitrary<HostTensor> tensors() {
        var shapes = Arbitraries.longs().between(0, 5).list().ofMaxSize(4).map(Shape::of);
        return Combinators.combine(Arbitraries.of(DType.class), shapes, Arbitraries.longs())
                .as(RoundTripTest::random);
    }

    /** Any bits but NaN's, whose payload JSON does not carry. */
    private static HostTensor random(DType dtype, Shape shape, long seed) {
        var random = new Random(seed);
        var tensor = HostTensor.allocate(new TensorType(dtype, shape), MEMORY);
        DType part = dtype.partType();
        for (long i = 0; i < shape.size() * dtype.partCount(); i++) {
            long bits = dtype == DType.BOOL ? random.nextInt(2) : random.nextLong();
            part.store(tensor.data(), i, part.isFloat() && Double.isNaN(Floats.decode(part, bits)) ? 0 : bits);
        }
        return tensor;
    }

    private static void assertSame(Value value, HostTensor expected) {
        assertThat(tensor(value).type()).isEqualTo(expected.type());
        assertThat(tensor(value).data().mismatch(expected.data())).isEqualTo(-1);
    }

    private static void assertSurvives(Format format, HostTensor tensor, int step) {
        var types = Map.of("x", tensor.type());
        byte[] body = encode(format, Map.of("x", tensor));
        format.length(types, Map.of()).ifPresent(length -> assertThat(body).hasSize((int) length));
        Map<String, String> headers = format == Format.RAW
                ? Map.of(Raw.DTYPE_HEADER, tensor.dtype().toString(), Raw.SHAPE_HEADER, Raw.shapeHeader(tensor.shape()))
                : Map.of();
        Payload read = decode(new Decoder(Limits.DEFAULT, MEMORY), trickle(body, step), -1, headers);
        assertSame(
                switch (format) {
                    case CSV, ARROW, PARQUET -> throw new IllegalArgumentException(format + " keeps no type");
                    case JSON -> single(read).fields().get("x");
                    case NPY, RAW -> single(read);
                    case NPZ, SAFETENSORS -> members(read).get("x");
                },
                tensor);
    }

    /** Those that are written, and that keep a tensor's type and shape. */
    @Provide
    Arbitrary<Format> typedFormats() {
        return Arbitraries.of(Format.written()).filter(format -> format != Format.CSV);
    }

    @Property(seed = "3", tries = 500)
    void tensorsSurviveEveryFormat(
            @ForAll("typedFormats") Format format,
            @ForAll("tensors") HostTensor tensor,
            @ForAll @IntRange(min = 1, max = 300) int step) {
        Assume.that(format.refusal(Map.of("x", tensor.type()), Limits.DEFAULT).isEmpty());
        assertSurvives(format, tensor, step);
    }

    @ParameterizedTest
    @EnumSource(
            names = {"CSV", "ARROW", "PARQUET"},
            mode = EnumSource.Mode.EXCLUDE)
    void tensorsLargerThanEveryBufferSurvive(Format format) {
        assertSurvives(format, random(DType.FLOAT32, Shape.of(3, 100_003), 4), 50_000);
    }

    @Property(seed = "5", tries = 20)
    void base64Survives(@ForAll @IntRange(max = 1_200_000) int size) {
        var tensor = random(DType.UINT8, Shape.of(size), size);
        var out = new ByteArrayOutputStream();
        try (var json = Json.generator(out)) {
            JsonTensorWriter.writeAll(Map.of("x", tensor), JsonTensorWriter.Encoding.BASE64, json);
        }
        assertSame(single(decode(out.toByteArray())).fields().get("x"), tensor);
    }

    @Property(seed = "6", tries = 500)
    void partsSurviveBytesThatResembleTheBoundary(@ForAll long seed, @ForAll @IntRange(min = 1, max = 40) int step) {
        var random = new Random(seed);
        var pieces = List.of("\r", "\n", "\r\n", "-", "\r\n---", "\r\n----c", "x");
        var content = new StringBuilder();
        random.ints(random.nextInt(12), 0, pieces.size()).forEach(i -> content.append(pieces.get(i)));
        String part = "----b\r\nContent-Disposition: form-data; name=\"%s\"\r\n%s\r\n%s\r\n";
        String raw = "Warpline-Dtype: uint8\r\nwarpline-shape: " + content.length() + "\r\n";
        byte[] body =
                (part.formatted("a", raw, content) + part.formatted("k", "", "5") + "----b--\r\n").getBytes(ISO_8859_1);

        var form = (Payload.Form) decode(new Decoder(Limits.DEFAULT, MEMORY), trickle(body, step), -1, MULTIPART);

        assertThat(form.parts()).extracting(Payload.Part::name).containsExactly("a", "k");
        assertThat(new String(bytes(tensor(single(form.parts().get(0).content()))), ISO_8859_1))
                .isEqualTo(content.toString());
        assertThat(((Payload.Text) form.parts().get(1).content()).value().text())
                .isEqualTo("5");
    }

    @Test
    void jsonIsWrittenAsTheContractShowsIt() {
        String data = "[[\"NaN\",\"Infinity\"],[\"-Infinity\",0.1]]";
        assertThat(new String(encode(Format.JSON, Map.of("x", typed("float32", data))), UTF_8))
                .isEqualTo("{\"x\":{\"dtype\":\"float32\",\"shape\":[2,2],\"data\":" + data + "}}");
    }

    @Test
    void aClientThatReadsFloat32AsDoublesGetsTheSameBits() {
        String written = new String(encode(Format.JSON, Map.of("x", typed("float32", "7.038531e-26"))), UTF_8);
        double read = Double.parseDouble(written.replaceAll(".*:|}", ""));
        assertThat(Float.floatToIntBits((float) read)).isEqualTo(0x15AE43FD);
    }

    @Test
    void formatsSayWhatTheyCannotCarry() {
        var half = new TensorType(DType.BFLOAT16, Shape.of(2));
        var emptyRows = new TensorType(DType.INT8, Shape.of(1L << 40, 0));
        assertThat(Format.NPZ.refusal(Map.of("x", half), Limits.DEFAULT).orElseThrow())
                .hasMessageContaining("bfloat16");
        assertThat(Format.RAW.refusal(Map.of("x", half, "y", half), Limits.DEFAULT))
                .map(Problem::code)
                .contains(Code.NOT_ACCEPTABLE);
        assertThat(Format.JSON.refusal(Map.of("x", emptyRows), Limits.DEFAULT))
                .map(Problem::code)
                .contains(Code.TOO_LARGE);
    }

    @ParameterizedTest
    @EnumSource(names = {"NPY", "NPZ", "SAFETENSORS"})
    void aFileCutAnywhereIsRefused(Format format) {
        byte[] body = encode(format, Map.of("x", typed("int16", "[1, 2, 3]")));
        var headers = Map.of("Content-Type", format.mediaType());
        for (int length = 9; length < body.length; length++) {
            var cut = trickle(Arrays.copyOf(body, length), 7);
            assertRefused(
                    Code.MALFORMED_BODY,
                    "truncated",
                    () -> decode(new Decoder(Limits.DEFAULT, MEMORY), cut, -1, headers));
        }
    }

    @Property(seed = "7", tries = 3000)
    void damageIsAProblemAndNeverACrash(
            @ForAll("typedFormats") Format format, @ForAll SavedByNumpy archive, @ForAll long seed) {
        var random = new Random(seed);
        byte[] body =
                format == Format.RAW ? archive.bytes() : encode(format, Map.of("x", typed("float32", "[[1, 2.5]]")));
        body[random.nextInt(body.length)] = (byte) random.nextInt();
        try {
            assertThat(decode(body)).isNotInstanceOf(Payload.Empty.class);
        } catch (Problem refusal) {
            assertThat(refusal.detail()).endsWith(".").doesNotContain("JsonReadFeature", "REDACTED");
        }
    }
}

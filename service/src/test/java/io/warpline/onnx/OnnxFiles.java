package io.warpline.onnx;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;

/** Writes small ONNX files. Each method gives fields of the message that it goes in, under onnx.proto's numbers. */
public final class OnnxFiles {
    public static final int FLOAT = 1;
    public static final int INT64 = 7;
    public static final int BOOL = 9;

    private OnnxFiles() {}

    /** A field that holds a whole number, a text, or the fields of a message. */
    private static ByteString field(int number, Object value) {
        Field.Builder field = Field.newBuilder();
        switch (value) {
            case Number whole -> field.addVarint(whole.longValue());
            case String text -> field.addLengthDelimited(ByteString.copyFromUtf8(text));
            default -> field.addLengthDelimited((ByteString) value);
        }
        return UnknownFieldSet.newBuilder()
                .addField(number, field.build())
                .build()
                .toByteString();
    }

    private static ByteString repeated(int number, List<?> values) {
        return ByteString.copyFrom(
                values.stream().map(value -> field(number, value)).toList());
    }

    private static ByteString join(ByteString... fields) {
        return ByteString.copyFrom(List.of(fields));
    }

    public static byte[] model(int opset, ByteString... graph) {
        return join(field(1, 8), field(7, join(graph)), field(8, field(2, opset)))
                .toByteArray();
    }

    /** The inputs and the outputs are names with spaces between them. */
    public static ByteString node(String operator, String inputs, String outputs, ByteString... attributes) {
        return field(
                1, join(repeated(1, names(inputs)), repeated(2, names(outputs)), field(4, operator), join(attributes)));
    }

    private static List<String> names(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }

    public static ByteString attribute(String name, long value) {
        return field(5, join(field(1, name), field(3, value), field(20, 2)));
    }

    public static ByteString attribute(String name, List<Integer> values) {
        return field(5, join(field(1, name), repeated(8, values), field(20, 7)));
    }

    public static ByteString graph(String attribute, ByteString... graph) {
        return field(5, join(field(1, attribute), field(6, join(graph)), field(20, 5)));
    }

    /** Each extent is a number, or the name of a free one. */
    public static ByteString input(String name, int type, Object... shape) {
        return field(11, valueInfo(name, type, shape));
    }

    public static ByteString output(String name, int type, Object... shape) {
        return field(12, valueInfo(name, type, shape));
    }

    private static ByteString valueInfo(String name, int type, Object... shape) {
        List<ByteString> extents = Stream.of(shape)
                .map(it -> field(it instanceof String ? 2 : 1, it))
                .toList();
        return join(field(1, name), field(2, field(1, join(field(1, type), field(2, repeated(1, extents))))));
    }

    public static byte[] raw(float... values) {
        ByteBuffer bytes = ByteBuffer.allocate(Float.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(values);
        return bytes.array();
    }

    public static ByteString floats(String name, List<Integer> shape, float... values) {
        return initializer(name, FLOAT, shape, field(9, ByteString.copyFrom(raw(values))));
    }

    public static ByteString integers(String name, List<Integer> shape, Integer... values) {
        return initializer(name, INT64, shape, repeated(7, List.of(values)));
    }

    public static ByteString external(String name, List<Integer> shape, String location, int offset) {
        ByteString place = join(
                field(13, join(field(1, "location"), field(2, location))),
                field(13, join(field(1, "offset"), field(2, Integer.toString(offset)))));
        return initializer(name, FLOAT, shape, join(place, field(14, 1)));
    }

    private static ByteString initializer(String name, int type, List<Integer> shape, ByteString data) {
        return field(5, join(repeated(1, shape), field(2, type), field(8, name), data));
    }

    /** Gives y = x @ [[weight], [1]], for any number of rows. */
    public static byte[] layer(float weight) {
        return model(
                17,
                input("x", FLOAT, "batch", 2),
                floats("w", List.of(2, 1), weight, 1),
                node("MatMul", "x w", "y"),
                output("y", FLOAT, "batch", 1));
    }

    /** Valid models that between them have shape arithmetic, a branch and both kinds of loop. */
    public static List<byte[]> samples() {
        return List.of(
                layer(2),
                model(
                        11,
                        input("x", FLOAT, "n", 6),
                        integers("i", List.of(1), 0),
                        integers("r", List.of(2), 2, -1),
                        node("Shape", "x", "s"),
                        node("Gather", "s i", "n"),
                        node("Concat", "n r", "t", attribute("axis", 0)),
                        node("Reshape", "x t", "a"),
                        node("Transpose", "a", "b", attribute("perm", List.of(0, 2, 1))),
                        node("Softmax", "b", "c"),
                        node("Split", "c", "d e", attribute("axis", 2)),
                        node("ReduceMean", "d", "y", attribute("axes", List.of(1))),
                        output("y", FLOAT)),
                model(
                        17,
                        input("x", FLOAT, 2),
                        input("c", BOOL),
                        integers("m", List.of(), 3),
                        node(
                                "Loop",
                                "m c x",
                                "l",
                                graph(
                                        "body",
                                        input("i", INT64),
                                        input("g", BOOL),
                                        input("v", FLOAT, 2),
                                        node("Add", "v x", "w"),
                                        output("g", BOOL),
                                        output("w", FLOAT, 2))),
                        node(
                                "If",
                                "c",
                                "y",
                                graph("then_branch", node("Neg", "l", "p"), output("p", FLOAT)),
                                graph("else_branch", node("Exp", "x", "q"), output("q", FLOAT))),
                        output("y", FLOAT, 2)),
                model(
                        17,
                        input("x", FLOAT, 3, 2),
                        floats("z", List.of(2), 1, 2),
                        node(
                                "Scan",
                                "z x",
                                "l y",
                                attribute("num_scan_inputs", 1),
                                graph(
                                        "body",
                                        input("s", FLOAT, 2),
                                        input("e", FLOAT, 2),
                                        node("Mul", "s e", "t"),
                                        output("t", FLOAT, 2),
                                        output("s", FLOAT, 2))),
                        output("y", FLOAT, 3, 2)),
                model(
                        17,
                        input("x", FLOAT, 1, 1, 4, 4),
                        floats("w", List.of(1, 1, 2, 2), 1, 2, 3, 4),
                        integers("a", List.of(1), 1),
                        integers("b", List.of(1), 3),
                        node("Slice", "x a b b", "s"),
                        node("Tile", "s t", "u"),
                        node("Shape", "w", "t"),
                        node("Cast", "u", "y", attribute("to", INT64)),
                        output("y", INT64)));
    }
}

package io.warpline.onnx.operator;

import io.warpline.onnx.file.ElementTypes;
import io.warpline.onnx.file.ModelFile;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A node's attributes, by their kinds. */
public final class Attributes {
    private final Map<String, Object> values;

    public Attributes(Map<String, Object> values) {
        this.values = values;
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    /** An attribute that the node must have. */
    public <T> T get(String name, Class<T> kind) {
        Object value = values.get(name);
        if (!kind.isInstance(value)) {
            throw ModelFile.invalid(
                    "the attribute %s is %s".formatted(name, value == null ? "missing" : "of the wrong kind"));
        }
        return kind.cast(value);
    }

    public long integer(String name) {
        return get(name, Long.class);
    }

    public long integer(String name, long byDefault) {
        return has(name) ? integer(name) : byDefault;
    }

    public boolean flag(String name, boolean byDefault) {
        return has(name) ? integer(name) != 0 : byDefault;
    }

    public double number(String name, double byDefault) {
        return has(name) ? get(name, Float.class) : byDefault;
    }

    public String text(String name, String byDefault) {
        return has(name) ? get(name, String.class) : byDefault;
    }

    /** A string that must be one of the choices, of which the first is the default. */
    public String choice(String name, String... choices) {
        String text = text(name, choices[0]);
        if (!Arrays.asList(choices).contains(text)) {
            throw Node.unsupported(name + " " + Problem.quote(text));
        }
        return text;
    }

    public Optional<long[]> integers(String name) {
        return has(name) ? Optional.of(get(name, long[].class).clone()) : Optional.empty();
    }

    public Optional<double[]> numbers(String name) {
        if (!has(name)) {
            return Optional.empty();
        }
        float[] floats = get(name, float[].class);
        return Optional.of(IntStream.range(0, floats.length)
                .mapToDouble(index -> floats[index])
                .toArray());
    }

    public Optional<List<String>> texts(String name) {
        return has(name) ? Optional.of(List.of(get(name, String[].class))) : Optional.empty();
    }

    /** An attribute that holds ONNX's number for a type. */
    public DType dtype(String name) {
        long number = integer(name);
        return ElementTypes.find(number).orElseThrow(() -> Node.unsupported("the type " + ElementTypes.name(number)));
    }

    public DType dtype(String name, DType byDefault) {
        return has(name) ? dtype(name) : byDefault;
    }
}

package io.warpline.client;

import io.warpline.client.Wire.Body;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An ONNX model's files and options, for {@link Program#put(Model)}. It is immutable, and the put reads the files. */
public final class Model {
    /** A {@link Path} for each file, and a string for each option. */
    private final Map<String, Object> parts;

    private Model(Map<String, Object> parts) {
        this.parts = parts;
    }

    public static Model onnx(Path file) {
        return new Model(Map.of("model", file));
    }

    /** With a {@code tokenizer.json}, the program takes {@code text} and gives {@code embedding}. */
    public Model tokenizer(Path file) {
        return with("tokenizer", file);
    }

    /** Adds a file of weights, under the location that the model names. */
    public Model externalData(String location, Path file) {
        return with(location, file);
    }

    /** Sets an option by the service's name for it, such as {@code precision}, {@code maxTokens} or {@code pooling}. */
    public Model option(String name, Object value) {
        return with(name, value.toString());
    }

    private Model with(String part, Object content) {
        Map<String, Object> more = new LinkedHashMap<>(parts);
        if (more.putIfAbsent(part, content) != null) {
            throw new IllegalArgumentException(part + " is given twice");
        }
        return new Model(more);
    }

    Body body() {
        Map<String, Body> bodies = new LinkedHashMap<>();
        parts.forEach((name, content) -> bodies.put(
                name,
                content instanceof Path file
                        ? new Body(Map.of("Content-Type", "application/octet-stream"), List.of(read(file)), true)
                        : new Body(Map.of(), List.of(content.toString().getBytes(StandardCharsets.UTF_8)))));
        return Wire.form(bodies);
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

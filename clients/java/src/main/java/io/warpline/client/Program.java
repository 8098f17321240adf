package io.warpline.client;

import io.warpline.client.Wire.Body;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A handle to a job that is saved on the service under a name, with typed parameters. */
public final class Program {
    /**
     * One version, as it was checked when it was put.
     *
     * @param versions all that exist, oldest first
     * @param batches whether calls that wait together can share a pass
     */
    public record Info(
            long version,
            List<Long> versions,
            Map<String, TensorType> parameters,
            Map<String, TensorType> outputs,
            boolean batches) {
        static Info of(JsonNode info) {
            return new Info(
                    info.required("version").asLong(),
                    info.required("versions")
                            .valueStream()
                            .map(JsonNode::asLong)
                            .toList(),
                    types(info.required("parameters")),
                    types(info.required("outputs")),
                    info.required("batches").asBoolean());
        }

        private static Map<String, TensorType> types(JsonNode described) {
            Map<String, TensorType> types = new LinkedHashMap<>();
            described.forEachEntry((name, type) -> types.put(name, TensorType.of(type)));
            return Collections.unmodifiableMap(types);
        }
    }

    /**
     * The type of a parameter or an output.
     *
     * @param dtype null for the parameter {@code text} of a model with a tokenizer
     * @param shape each extent is a {@code Long}, or a {@code String} that names a free extent
     */
    public record TensorType(@Nullable DType dtype, List<Object> shape) {
        static TensorType of(JsonNode type) {
            String dtype = type.required("dtype").asString();
            return new TensorType(
                    dtype.equals("string") ? null : DType.of(dtype),
                    type.required("shape")
                            .valueStream()
                            .<Object>map(extent -> extent.isString() ? extent.asString() : extent.asLong())
                            .toList());
        }
    }

    private final Transport http;
    private final String name;
    private final OptionalLong version;

    Program(Transport http, String name, OptionalLong version) {
        this.http = http;
        this.name = name;
        this.version = version;
    }

    public String name() {
        return name;
    }

    /** The version that this handle names. If it is empty, each call takes the newest. */
    public OptionalLong version() {
        return version;
    }

    /** A handle to one version. */
    public Program version(long number) {
        return new Program(http, name, OptionalLong.of(number));
    }

    /** Saves a job as the next version. Its {@link Job.Builder#parameter parameters} come with each call. */
    public Info put(Job job) {
        return Info.of(http.send(Request.write("PUT", path(), job.body), Wire::readJson));
    }

    /** Saves a model as the next version. */
    public Info put(Model model) {
        return Info.of(http.send(Request.write("PUT", path(), model.body()), Wire::readJson));
    }

    public Info info() {
        return Info.of(http.send(Request.get(path()), Wire::readJson));
    }

    /** Runs it, and waits. An argument is any operand of {@link Job.Builder#step}, or for {@code text} strings. */
    public Result call(Map<String, ?> arguments) {
        return Transport.await(callAsync(arguments));
    }

    /** As {@link #call}, without waiting. The service can batch calls that are under way at once. */
    public CompletableFuture<Result> callAsync(Map<String, ?> arguments) {
        String path = path() + (version.isPresent() ? "&" : "?") + "format=safetensors";
        return http.sendAsync(Request.write("POST", path, body(arguments)), Result::read);
    }

    /** Runs it in the background, exactly once. It returns when the job is durable. */
    public BackgroundJob submit(Map<String, ?> arguments) {
        return Transport.await(BackgroundJob.submit(http, Request.write("POST", path(), body(arguments))));
    }

    /** Forgets this version, or all of them. It is a {@code conflict} if another program calls one. */
    public void delete() {
        http.send(Request.write("DELETE", path(), Body.NONE), Wire::readJson);
    }

    private String path() {
        return Request.route("programs", name) + (version.isPresent() ? "?version=" + version.getAsLong() : "");
    }

    /** Arguments go under {@code inputs} where they can, since a parameter may be named like a job option. */
    private static Body body(Map<String, ?> arguments) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        Map<String, Object> others = new LinkedHashMap<>();
        arguments.forEach((parameter, value) -> {
            if (value instanceof Tensor tensor) {
                tensors.put(parameter, tensor);
            } else if (JavaArrays.isTyped(value)) {
                tensors.put(parameter, Tensor.ofArray(value));
            } else {
                others.put(parameter, value instanceof StoredTensor stored ? stored.name() : value);
            }
        });
        if (tensors.isEmpty()) {
            return Wire.encode(Map.of("inputs", others));
        }
        others.put("inputs", Wire.archive(tensors));
        return Wire.form(others);
    }
}

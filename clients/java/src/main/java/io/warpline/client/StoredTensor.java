package io.warpline.client;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A handle to a tensor that is stored on the service. Each write takes effect once, however often it is retried. */
public final class StoredTensor {
    /** The tensor at one moment. Its version rises with every write. */
    public record Info(DType dtype, List<Long> shape, long version) {
        static Info of(JsonNode info) {
            return new Info(
                    DType.of(info.required("dtype").asString()),
                    Wire.shape(info),
                    info.required("version").asLong());
        }
    }

    private final Transport http;
    private final String name;
    private final String path;

    StoredTensor(Transport http, String name) {
        this.http = http;
        this.name = name;
        this.path = Request.route("tensors", name);
    }

    public String name() {
        return name;
    }

    public Info info() {
        return Info.of(http.send(Request.get(path + "/info"), Wire::readJson));
    }

    public Tensor get() {
        return download("");
    }

    /** The rows from {@code start} up to, but without, {@code stop}. */
    public Tensor get(long start, long stop) {
        return download("&rows=" + start + ":" + stop);
    }

    private Tensor download(String rows) {
        return Objects.requireNonNull(http.send(Request.get(path + "?format=safetensors" + rows), Wire::readTensors)
                .byName()
                .get(name));
    }

    /** Creates or replaces it, durably. */
    public Info put(Tensor tensor) {
        return put(request("PUT", "", Wire.encode(tensor)));
    }

    /** Creates it if the name is free, and else throws {@code precondition_failed}. */
    public Info create(Tensor tensor) {
        return put(request("PUT", "", Wire.encode(tensor)).header("If-None-Match", "*"));
    }

    /** Replaces it if it has this version, and else throws {@code precondition_failed}. */
    public Info replace(long version, Tensor tensor) {
        return put(request("PUT", "", Wire.encode(tensor)).header("If-Match", "\"" + version + "\""));
    }

    private Info put(Request request) {
        return Info.of(http.send(request, Wire::readJson));
    }

    /** Adds rows, and gives the index of the first. */
    public long append(Tensor rows) {
        return writeRows("POST", Wire.encode(rows)).required("start").asLong();
    }

    /** Replaces the rows at these indices. */
    public Info update(long[] indices, Tensor rows) {
        return Info.of(writeRows("PATCH", Wire.form(Map.of("indices", Tensor.of(indices), "values", rows))));
    }

    public void delete() {
        http.send(request("DELETE", "", Wire.Body.NONE), Wire::readJson);
    }

    private JsonNode writeRows(String method, Wire.Body body) {
        return http.send(request(method, "/rows", body), Wire::readJson);
    }

    private Request request(String method, String suffix, Wire.Body body) {
        return Request.write(method, path + suffix, body);
    }
}

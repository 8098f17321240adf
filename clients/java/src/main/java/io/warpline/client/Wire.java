package io.warpline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Encodes requests and decodes replies. Tensors are sent as raw bytes, and come back as safetensors. */
final class Wire {
    static final JsonMapper JSON = JsonMapper.shared();

    private static final Pattern UNFIT_FOR_A_HEADER = Pattern.compile("[\\p{Cc}\"\\\\]");

    /** What a request sends. It can be sent again. */
    record Body(Map<String, String> headers, List<byte[]> chunks, boolean isFile) {
        Body(Map<String, String> headers, List<byte[]> chunks) {
            this(headers, chunks, false);
        }

        static final Body NONE = new Body(Map.of(), List.of());
    }

    /** A safetensors body. {@code notes} is a JSON object with any seeds, warnings and launches of the job that gave it. */
    record Tensors(Map<String, Tensor> byName, JsonNode notes) {}

    private Wire() {}

    /** A tensor as raw bytes, and anything else as JSON. */
    static Body encode(Object value) {
        if (value instanceof Body encoded) {
            return encoded;
        }
        if (value instanceof Tensor tensor) {
            return new Body(
                    Map.of(
                            "Content-Type", "application/octet-stream",
                            "Warpline-Dtype", tensor.dtype().toString(),
                            "Warpline-Shape", JSON.writeValueAsString(tensor.shape())),
                    List.of(tensor.array()));
        }
        return new Body(Map.of("Content-Type", "application/json"), List.of(JSON.writeValueAsBytes(value)));
    }

    /** Tensors as a safetensors file. */
    static Body archive(Map<String, Tensor> tensors) {
        Map<String, Object> described = new LinkedHashMap<>();
        List<byte[]> chunks = new ArrayList<>();
        long end = 0;
        for (Map.Entry<String, Tensor> entry : tensors.entrySet()) {
            Tensor tensor = entry.getValue();
            List<Long> offsets = List.of(end, end + tensor.array().length);
            described.put(
                    entry.getKey(),
                    Map.of("dtype", tensor.dtype().inSafetensors, "shape", tensor.shape(), "data_offsets", offsets));
            chunks.add(tensor.array());
            end += tensor.array().length;
        }
        byte[] header = JSON.writeValueAsBytes(described);
        ByteBuffer opening = ByteBuffer.allocate(Long.BYTES + header.length).order(ByteOrder.LITTLE_ENDIAN);
        chunks.add(0, opening.putLong(header.length).put(header).array());
        return new Body(Map.of("Content-Type", "application/octet-stream"), chunks);
    }

    static Body form(Map<String, ?> parts) {
        String boundary = UUID.randomUUID().toString();
        List<byte[]> chunks = new ArrayList<>();
        parts.forEach((name, value) -> {
            if (UNFIT_FOR_A_HEADER.matcher(name).find()) {
                throw new IllegalArgumentException(
                        JSON.writeValueAsString(name) + " can't name a tensor; use letters, digits and _.-");
            }
            Body part = encode(value);
            StringBuilder opening =
                    new StringBuilder("--" + boundary + "\r\nContent-Disposition: form-data; name=\"" + name + "\"");
            opening.append(part.isFile() ? "; filename=\"" + name + "\"\r\n" : "\r\n");
            part.headers().forEach((header, text) -> opening.append(header + ": " + text + "\r\n"));
            chunks.add(opening.append("\r\n").toString().getBytes(UTF_8));
            chunks.addAll(part.chunks());
            chunks.add("\r\n".getBytes(UTF_8));
        });
        chunks.add(("--" + boundary + "--\r\n").getBytes(UTF_8));
        return new Body(Map.of("Content-Type", "multipart/form-data; boundary=" + boundary), chunks);
    }

    static JsonNode readJson(Reply reply) throws IOException {
        return JSON.readTree(reply.body().readAllBytes());
    }

    static Tensors readTensors(Reply reply) throws IOException {
        DataInputStream in = new DataInputStream(reply.body());
        byte[] header = new byte[Math.toIntExact(Long.reverseBytes(in.readLong()))];
        in.readFully(header);
        JsonNode described = JSON.readTree(header);
        List<Map.Entry<String, JsonNode>> entries = described.properties().stream()
                .filter(entry -> !entry.getKey().equals("__metadata__"))
                .sorted(Comparator.comparingLong(
                        entry -> entry.getValue().at("/data_offsets/0").asLong()))
                .toList();
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry : entries) {
            String name = entry.getValue().required("dtype").asString();
            DType dtype = Arrays.stream(DType.values())
                    .filter(type -> type.inSafetensors.equals(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException("this client does not know the type " + name));
            Tensor tensor = new Tensor(dtype, shape(entry.getValue()));
            in.readFully(tensor.array());
            tensors.put(entry.getKey(), tensor);
        }
        in.readAllBytes(); // A body that is closed before its end costs the connection.
        return new Tensors(
                tensors, JSON.readTree(described.at("/__metadata__/notes").stringValue("{}")));
    }

    static List<Long> shape(JsonNode tensor) {
        return tensor.required("shape").valueStream().map(JsonNode::asLong).toList();
    }
}

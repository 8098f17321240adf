package io.warpline.web.http;

import io.warpline.format.Format;
import io.warpline.format.binary.Raw;
import io.warpline.format.json.Json;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.JacksonIOException;

/** Streams a reply's body, as a tensor file or as JSON. The tensors' memory must stay open until the call returns. */
public final class Replies {
    private Replies() {}

    /** Sends tensors as a file of a format that can carry them. Only safetensors keeps the metadata. */
    public static void file(
            Format format,
            SequencedMap<String, HostTensor> tensors,
            Map<String, String> metadata,
            HttpServletResponse response)
            throws IOException {
        SequencedMap<String, TensorType> types = Format.typesOf(tensors);
        response.setContentType(format.mediaType());
        format.length(types, metadata).ifPresent(response::setContentLengthLong);
        if (format == Format.RAW) {
            TensorType type = types.firstEntry().getValue();
            response.setHeader(Raw.DTYPE_HEADER, type.dtype().toString());
            response.setHeader(Raw.SHAPE_HEADER, Raw.shapeHeader(type.shape()));
        }
        format.write(tensors, metadata, response.getOutputStream());
    }

    /** Sends a JSON object with the members that {@code members} writes. */
    public static void json(HttpServletResponse response, Consumer<JsonGenerator> members) throws IOException {
        response.setContentType(Format.JSON.mediaType());
        try (JsonGenerator json = Json.generator(response.getOutputStream())) {
            json.writeStartObject();
            members.accept(json);
            json.writeEndObject();
        } catch (JacksonIOException e) {
            throw e.getCause();
        }
    }
}

package io.warpline.web.tensors;

import io.warpline.format.Format;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.store.tensor.Receipt;
import io.warpline.tensor.HostTensor;
import io.warpline.web.http.Replies;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import tools.jackson.core.JsonGenerator;

/** What a reply says about a stored tensor, and the sending of one tensor on its own. */
public final class TensorReplies {
    private TensorReplies() {}

    static void setVersion(long version, HttpServletResponse response) {
        response.setHeader(HttpHeaders.ETAG, "\"" + version + "\"");
    }

    /** Adds a tensor's info to an open object. */
    static void writeInfo(Receipt tensor, JsonGenerator json) {
        json.writeStringProperty("name", tensor.name());
        JsonTensorWriter.writeType(tensor.type(), json);
        json.writeNumberProperty("bytes", tensor.type().bytes());
        json.writeNumberProperty("version", tensor.version());
        json.writeBooleanProperty("durable", tensor.durable());
        json.writeStringProperty(
                "updatedAt", Instant.ofEpochMilli(tensor.updatedAt()).toString());
        if (tensor.expiresAt() != null) {
            json.writeStringProperty(
                    "expiresAt", Instant.ofEpochMilli(tensor.expiresAt()).toString());
        }
    }

    /** Adds what a job stored, if it stored anything, by the tensors' names. */
    public static void writeStored(List<Receipt> stored, JsonGenerator json) {
        if (stored.isEmpty()) {
            return;
        }
        json.writeObjectPropertyStart("stored");
        for (Receipt tensor : stored) {
            json.writeObjectPropertyStart(tensor.name());
            writeInfo(tensor, json);
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    /** In JSON it is a typed tensor and no more, so that it can be sent back in. */
    public static void send(
            String name,
            HostTensor tensor,
            Format format,
            JsonTensorWriter.Encoding encoding,
            HttpServletResponse response)
            throws IOException {
        if (format != Format.JSON) {
            Replies.file(format, new LinkedHashMap<>(Map.of(name, tensor)), response);
            return;
        }
        Replies.json(response, json -> {
            JsonTensorWriter.writeType(tensor.type(), json);
            JsonTensorWriter.writeElements(tensor, encoding, json);
        });
    }
}

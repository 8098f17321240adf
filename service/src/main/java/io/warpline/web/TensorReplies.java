package io.warpline.web;

import io.warpline.format.Format;
import io.warpline.format.JsonTensors;
import io.warpline.store.tensor.Receipt;
import io.warpline.tensor.HostTensor;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import tools.jackson.core.JsonGenerator;

/** What a reply says about a stored tensor, and the sending of one tensor on its own. */
final class TensorReplies {
    private TensorReplies() {}

    static void setVersion(long version, HttpServletResponse response) {
        response.setHeader(HttpHeaders.ETAG, "\"" + version + "\"");
    }

    /** Adds a tensor's info to an open object. */
    static void writeInfo(Receipt tensor, JsonGenerator json) {
        json.writeStringProperty("name", tensor.name());
        JsonTensors.writeType(tensor.type(), json);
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
    static void writeStored(List<Receipt> stored, JsonGenerator json) {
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
    static void send(
            String name, HostTensor tensor, Format format, JsonTensors.Encoding encoding, HttpServletResponse response)
            throws IOException {
        if (format != Format.JSON) {
            Replies.file(format, new LinkedHashMap<>(Map.of(name, tensor)), response);
            return;
        }
        Replies.json(response, json -> {
            JsonTensors.writeType(tensor.type(), json);
            JsonTensors.writeElements(tensor, encoding, json);
        });
    }
}

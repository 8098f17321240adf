package io.warpline.web.tensors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.executor.ExecutorPool;
import io.warpline.format.Format;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.format.table.csv.CsvWriter;
import io.warpline.store.tensor.Receipt;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.web.http.Replies;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import tools.jackson.core.JsonGenerator;

/** Writes a stored tensor's info into a reply, and sends a single tensor's elements. */
public final class TensorReplies {
    private TensorReplies() {}

    static void setVersion(long version, HttpServletResponse response) {
        response.setHeader(HttpHeaders.ETAG, "\"" + version + "\"");
    }

    /** Adds a tensor's info to an open object. */
    static void writeInfo(Receipt tensor, JsonGenerator json) {
        json.writeStringProperty("name", tensor.name());
        JsonTensorWriter.writeType(tensor.type(), json);
        if (tensor.columns() != null) {
            json.writeName("columns")
                    .writeArray(
                            tensor.columns().toArray(String[]::new),
                            0,
                            tensor.columns().size());
        }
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

    /** Adds the devices that hold a copy of a tensor. */
    static void writeDevices(TensorSource.Key key, ExecutorPool pool, JsonGenerator json) {
        json.writeArrayPropertyStart("devices");
        pool.executors().stream()
                .filter(executor -> executor.holds(key))
                .forEach(executor -> json.writeString(executor.device().id()));
        json.writeEndArray();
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

    /** Sends a tensor as CSV, under a header if its columns have names. */
    static void sendCsv(HostTensor tensor, List<String> columnNames, HttpServletResponse response) throws IOException {
        response.setContentType(Format.CSV.mediaType());
        response.setCharacterEncoding(UTF_8);
        CsvWriter.write(tensor, columnNames, response.getOutputStream());
    }

    /** Sends one tensor. In JSON it is a plain typed tensor, so that the reply can be sent back as an input. */
    public static void send(
            String name,
            HostTensor tensor,
            Format format,
            JsonTensorWriter.Encoding encoding,
            HttpServletResponse response)
            throws IOException {
        if (format != Format.JSON) {
            Replies.file(format, new LinkedHashMap<>(Map.of(name, tensor)), Map.of(), response);
            return;
        }
        Replies.json(response, json -> {
            JsonTensorWriter.writeType(tensor.type(), json);
            JsonTensorWriter.writeElements(tensor, encoding, json);
        });
    }
}

package io.warpline.oip;

import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.format.json.Json;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.job.JobResult;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.JacksonIOException;

/**
 * A parsed inference request, which also writes its reply.
 *
 * @param id the client's own id for the request, which is echoed
 * @param binary the outputs whose elements follow the JSON as raw bytes
 */
record Inference(Model model, JobSpec spec, @Nullable String id, Set<String> binary) {
    /** Refuses, before the job runs, a reply that has a complex output or is too large for JSON. */
    void requireWritable(Map<String, TensorType> outputs, Limits limits) {
        outputs.values().forEach(type -> Problem.blaming("outputs", () -> Datatypes.nameOf(type.dtype())));
        Map<String, TensorType> listed = new HashMap<>(outputs);
        listed.keySet().removeAll(binary);
        if (Format.JSON.refusal(listed, limits).isPresent()) {
            throw new Problem(
                            Code.TOO_LARGE,
                            "the outputs are %s, and the limit for JSON is %d elements; set binary_data_output."
                                    .formatted(listed.values(), limits.jsonReplyElements()))
                    .inField("outputs");
        }
    }

    void answer(JobResult result, HttpServletResponse response) throws IOException {
        Map<String, HostTensor> following = new LinkedHashMap<>(result.outputs());
        following.keySet().retainAll(binary);
        if (following.isEmpty()) {
            response.setContentType(Format.JSON.mediaType());
        } else {
            // Written twice and not kept, since it can list an output that would not fit the heap.
            var json = new CountingOutputStream(OutputStream.nullOutputStream());
            writeDocument(result, json);
            response.setContentType(Format.RAW.mediaType());
            response.setHeader(InferController.JSON_LENGTH, Long.toString(json.getByteCount()));
            response.setContentLengthLong(json.getByteCount()
                    + following.values().stream()
                            .mapToLong(tensor -> tensor.type().bytes())
                            .sum());
        }
        writeDocument(result, response.getOutputStream());
        for (Map.Entry<String, HostTensor> output : following.entrySet()) {
            Format.RAW.write(Map.ofEntries(output), Map.of(), response.getOutputStream());
        }
    }

    private void writeDocument(JobResult result, OutputStream out) throws IOException {
        try (JsonGenerator json = Json.generator(out)) {
            json.writeStartObject();
            json.writeStringProperty("model_name", model.name());
            json.writeStringProperty("model_version", model.version());
            if (id != null) {
                json.writeStringProperty("id", id);
            }
            writeParameters(result, json);
            json.writeArrayPropertyStart("outputs");
            result.outputs().forEach((name, tensor) -> writeOutput(name, tensor, json));
            json.writeEndArray();
            json.writeEndObject();
        } catch (JacksonIOException e) {
            throw e.getCause();
        }
    }

    /** A parameter can't be a list or an object. So of several seeds, each is a parameter with its step's name. */
    private static void writeParameters(JobResult result, JsonGenerator json) {
        json.writeObjectPropertyStart("parameters").writeStringProperty("device", result.device());
        Map<String, Long> seeds = result.notes().seeds();
        seeds.forEach((step, seed) ->
                json.writeNumberProperty(seeds.size() == 1 ? "seed" : "seed." + step, seed.longValue()));
        if (!result.notes().warnings().isEmpty()) {
            json.writeStringProperty(
                    "warnings",
                    result.notes().warnings().stream().map(Problem::detail).collect(Collectors.joining("\n")));
        }
        json.writeEndObject();
    }

    private void writeOutput(String name, HostTensor tensor, JsonGenerator json) {
        json.writeStartObject();
        json.writeStringProperty("name", name);
        json.writeStringProperty("datatype", Datatypes.nameOf(tensor.dtype()));
        json.writeName("shape")
                .writeArray(tensor.shape().toArray(), 0, tensor.shape().rank());
        if (binary.contains(name)) {
            json.writeObjectPropertyStart("parameters")
                    .writeNumberProperty("binary_data_size", tensor.type().bytes())
                    .writeEndObject();
        } else {
            TensorType flat =
                    new TensorType(tensor.dtype(), Shape.of(tensor.shape().size()));
            JsonTensorWriter.writeElements(
                    new HostTensor(flat, tensor.data()), JsonTensorWriter.Encoding.NUMBERS, json);
        }
        json.writeEndObject();
    }
}

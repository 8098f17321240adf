package io.warpline.web.jobs;

import io.warpline.executor.KernelRun;
import io.warpline.executor.Phase;
import io.warpline.format.Format;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.job.JobResult;
import io.warpline.job.PreparedJob;
import io.warpline.store.tensor.Receipt;
import io.warpline.web.http.Replies;
import io.warpline.web.tensors.TensorReplies;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Writes the reply to a job: its headers, its outputs, and the JSON about its kernels and timings. */
public final class JobReplies {
    private JobReplies() {}

    /** Sets the headers of a job that has not run, so that they are there if it fails. */
    public static void setPlannedHeaders(PreparedJob job, long receivedAt, HttpServletResponse response) {
        setHeaders(
                job.id(), job.device(), job.kernels(), Map.of(Phase.DECODE, System.nanoTime() - receivedAt), response);
        job.programVersion().ifPresent(version -> response.setHeader("Warpline-Program-Version", version.toString()));
    }

    static void dryRun(PreparedJob job, HttpServletResponse response) throws IOException {
        Replies.json(response, json -> {
            writeIdentity(job.id(), "planned", job.device(), json);
            json.writeObjectPropertyStart("outputs");
            job.outputTypes().forEach((name, type) -> {
                json.writeObjectPropertyStart(name);
                JsonTensorWriter.writeType(type, json);
                json.writeEndObject();
            });
            json.writeEndObject();
            KernelReplies.writePlanned(job, json.writeName("kernels"));
            json.writeNumberProperty("peakBytes", job.peakBytes());
        });
    }

    static void result(
            JobResult result,
            @Nullable String name,
            List<Receipt> stored,
            Format format,
            JsonTensorWriter.Encoding encoding,
            HttpServletResponse response)
            throws IOException {
        setHeaders(result, response);
        if (format != Format.JSON) {
            Replies.file(format, result.outputs(), NoteReplies.metadata(result.notes(), result.kernels()), response);
            return;
        }
        Replies.json(response, json -> {
            writeIdentity(result.id(), "succeeded", result.device(), json);
            writeName(name, json);
            JsonTensorWriter.writeAll(result.outputs(), encoding, json.writeName("outputs"));
            TensorReplies.writeStored(stored, json);
            NoteReplies.write(result.notes(), json);
            KernelReplies.write(result.kernels(), json.writeName("kernels"));
            writeTimings(result.nanos(), json);
        });
    }

    /** Sets the headers of a job that has succeeded. */
    public static void setHeaders(JobResult result, HttpServletResponse response) {
        setHeaders(result.id(), result.device(), result.kernels(), result.nanos(), response);
        NoteReplies.setHeaders(result.notes(), response);
        if (result.batchSize() > 1) {
            response.setIntHeader("Warpline-Batch-Size", result.batchSize());
        }
    }

    private static void setHeaders(
            String id, String device, List<KernelRun> kernels, Map<Phase, Long> nanos, HttpServletResponse response) {
        StringJoiner timing = new StringJoiner(", ");
        nanos.forEach((phase, time) -> timing.add(phase.wireName() + ";dur=" + millis(time)));
        response.setHeader("Warpline-Job", id);
        response.setHeader("Warpline-Device", device);
        response.setHeader(
                "Warpline-Kernels",
                kernels.stream().map(KernelRun::name).distinct().collect(Collectors.joining(",")));
        response.setHeader("Server-Timing", timing.toString());
    }

    private static void writeIdentity(String id, String status, String device, JsonGenerator json) {
        json.writeStringProperty("id", id);
        json.writeStringProperty("status", status);
        json.writeStringProperty("device", device);
    }

    static void writeName(@Nullable String name, JsonGenerator json) {
        if (name != null) {
            json.writeStringProperty("name", name);
        }
    }

    static void writeTimings(Map<Phase, Long> nanos, JsonGenerator json) {
        json.writeObjectPropertyStart("timings");
        for (Phase phase : Phase.values()) {
            json.writeNumberProperty(phase.wireName() + "Ms", millis(nanos.getOrDefault(phase, 0L)));
        }
        json.writeEndObject();
    }

    /** To the microsecond, below which Java would write an exponent. */
    private static double millis(long nanos) {
        return Math.rint((double) nanos / 1e3) / 1e3;
    }
}

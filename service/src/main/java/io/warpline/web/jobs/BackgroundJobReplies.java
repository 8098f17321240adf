package io.warpline.web.jobs;

import io.warpline.format.json.JsonTensorWriter;
import io.warpline.job.Job;
import io.warpline.job.JobSummary;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Names;
import io.warpline.web.http.PathPrefix;
import io.warpline.web.http.ProblemDocument;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.tensors.TensorReplies;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import tools.jackson.core.JsonGenerator;

/** Writes the JSON that describes a background job: its state, and once it has succeeded, its outputs. */
final class BackgroundJobReplies {
    private BackgroundJobReplies() {}

    static void accepted(Job job, HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setStatus(HttpServletResponse.SC_ACCEPTED);
        response.setHeader(HttpHeaders.LOCATION, path(job, request));
        response.setHeader("Preference-Applied", RequestHeaders.RESPOND_ASYNC);
        send(job, Map.of(), JsonTensorWriter.Encoding.NUMBERS, request, response);
    }

    /** @param shown the outputs whose elements go in the document */
    static void send(
            Job job,
            Map<String, HostTensor> shown,
            JsonTensorWriter.Encoding encoding,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        JobSummary result = job.result();
        response.setHeader("Warpline-Job", job.id());
        if (result != null) {
            JobReplies.setHeaders(result.toResult(job.id(), new LinkedHashMap<>()), response);
        }
        Replies.json(response, json -> {
            writeState(job, json);
            if (result != null) {
                json.writeObjectPropertyStart("outputs");
                Map<String, String> segments = outputSegments(result);
                result.outputTypes().forEach((name, type) -> {
                    json.writeObjectPropertyStart(name);
                    JsonTensorWriter.writeType(type, json);
                    json.writeStringProperty("href", path(job, request) + "/outputs/" + segments.get(name));
                    HostTensor elements = shown.get(name);
                    if (elements != null) {
                        JsonTensorWriter.writeElements(elements, encoding, json);
                    }
                    json.writeEndObject();
                });
                json.writeEndObject();
                TensorReplies.writeStored(result.stored(), json);
                NoteReplies.write(result.notes(), json);
                KernelReplies.write(result.kernelRuns(), json.writeName("kernels"));
                JobReplies.writeTimings(result.phases(), json);
            }
        });
    }

    /**
     * How each output's path ends, by the output's name. A program's output may have a name that no path can hold, such as
     * one with a slash. It goes by a tilde and its position.
     */
    static Map<String, String> outputSegments(JobSummary result) {
        Map<String, String> segments = new HashMap<>();
        for (JobSummary.Output output : result.outputs()) {
            segments.put(output.name(), Names.isName(output.name()) ? output.name() : "~" + segments.size());
        }
        return segments;
    }

    /** Adds what the operator may see of a job to an open object. */
    static void writeForOperator(Job job, JsonGenerator json) {
        json.writeStringProperty("tenant", job.tenant());
        writeState(job.withoutData(), json);
    }

    /** Adds a job's state, as the list of jobs shows it, to an open object. */
    static void writeState(Job job, JsonGenerator json) {
        json.writeStringProperty("id", job.id());
        JobReplies.writeName(job.name(), json);
        json.writeStringProperty("status", job.status().toString());
        writeIds("after", job.after(), json);
        writeIds("blockedBy", job.blockedBy(), json);
        if (job.device() != null) {
            json.writeStringProperty("device", job.device());
        }
        json.writeObjectPropertyStart("progress");
        json.writeNumberProperty("done", Math.min(job.stepsDone(), job.steps()));
        json.writeNumberProperty("total", job.steps());
        if (job.loop() != null) {
            json.writeObjectPropertyStart("loop");
            json.writeStringProperty("step", job.loop().step());
            json.writeNumberProperty("iterations", job.loop().iterations());
            json.writeNumberProperty("maxIterations", job.loop().maxIterations());
            json.writeEndObject();
        }
        json.writeEndObject();
        writeTime("createdAt", job.createdAt(), json);
        writeTime("startedAt", job.startedAt(), json);
        writeTime("finishedAt", job.finishedAt(), json);
        writeTime("expiresAt", job.expiresAt(), json);
        if (job.problem() != null) {
            ProblemDocument.of(job.problem()).write(json.writeName(job.status().isFinished() ? "error" : "waitingFor"));
        }
    }

    private static void writeIds(String name, List<String> ids, JsonGenerator json) {
        if (!ids.isEmpty()) {
            json.writeArrayPropertyStart(name);
            ids.forEach(json::writeString);
            json.writeEndArray();
        }
    }

    private static void writeTime(String name, @Nullable Instant time, JsonGenerator json) {
        if (time != null) {
            json.writeStringProperty(name, time.toString());
        }
    }

    private static String path(Job job, HttpServletRequest request) {
        return PathPrefix.of(request) + "/v1/jobs/" + job.id();
    }
}

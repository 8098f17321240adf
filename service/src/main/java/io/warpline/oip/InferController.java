package io.warpline.oip;

import io.warpline.executor.HostMemory;
import io.warpline.format.io.Limits;
import io.warpline.job.JobResult;
import io.warpline.job.SynchronousJobs;
import io.warpline.op.Op;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.LimitSettings;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import io.warpline.web.jobs.JobReplies;
import io.warpline.web.jobs.NoteReplies;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Runs an inference as a waiting call of its op. */
@RestController
class InferController {
    /** The bytes of the JSON that opens a body, in a request and in a reply. */
    static final String JSON_LENGTH = "Inference-Header-Content-Length";

    private final JobReader reader;
    private final SynchronousJobs waiting;
    private final HostMemory hostMemory;
    private final Limits limits;

    InferController(JobReader reader, SynchronousJobs waiting, HostMemory hostMemory, LimitSettings limits) {
        this.reader = reader;
        this.waiting = waiting;
        this.hostMemory = hostMemory;
        this.limits = limits.toLimits();
    }

    @PostMapping({"/v2/models/{name}/infer", "/v2/models/{name}/versions/{version}/infer"})
    void infer(
            @PathVariable String name,
            @PathVariable @Nullable String version,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        long receivedAt = System.nanoTime();
        Op op = Models.named(name, version);
        long jsonLength = jsonLength(request.getHeader(JSON_LENGTH));
        String tenant = Tenants.of(request);
        try (HostMemory.Scope memory = hostMemory.openScope(tenant)) {
            RequestDecoder incoming = new RequestDecoder(request, limits, memory);
            NamedValues query = incoming.query();
            Inference inference = incoming.body((decoder, body, length) ->
                    new InferenceReader(op, query, decoder, decoder.frames(body, length, jsonLength)).read(reader));
            JobSpec spec = RequestHeaders.withConditions(inference.spec(), request);
            String key = RequestHeaders.idempotencyKey(request);
            SynchronousJobs.Completed done = waiting.run(tenant, spec, key, memory, receivedAt, job -> {
                JobReplies.setPlannedHeaders(job, receivedAt, response);
                inference.requireJsonFits(job.outputTypes(), limits);
            });
            JobResult result = done.result();
            JobReplies.setHeaders(result.id(), result.device(), result.kernels(), result.nanos(), response);
            NoteReplies.setHeaders(result.notes(), response);
            inference.answer(result, response);
        }
    }

    private static long jsonLength(@Nullable String header) {
        if (header == null) {
            return -1;
        }
        if (header.matches("0+")) {
            throw new Problem(
                    Code.MALFORMED_PARAMETER,
                    "a model has no fixed type or shape, so it can't read a tensor with no JSON; describe it in inputs.");
        }
        if (!header.matches("\\d{1,18}")) {
            throw new Problem(
                    Code.MALFORMED_PARAMETER,
                    "%s is %s; give the bytes of the JSON that opens the body."
                            .formatted(JSON_LENGTH, Problem.quote(header)));
        }
        return Long.parseLong(header);
    }
}

package io.warpline.oip;

import io.warpline.job.SynchronousJobs;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.JobNames;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import io.warpline.web.jobs.JobReplies;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the protocol's {@code infer} route, as a synchronous call of the model's op or program. */
@RestController
class InferController {
    /** The bytes of the JSON that opens a body, in a request and in a reply. */
    static final String JSON_LENGTH = "Inference-Header-Content-Length";

    private final Models models;
    private final JobReader reader;
    private final SynchronousJobs synchronous;
    private final RequestDecoder.Factory decoders;

    InferController(Models models, JobReader reader, SynchronousJobs synchronous, RequestDecoder.Factory decoders) {
        this.models = models;
        this.reader = reader;
        this.synchronous = synchronous;
        this.decoders = decoders;
    }

    @PostMapping({"/v2/models/{name}/infer", "/v2/models/{name}/versions/{version}/infer"})
    void infer(
            @PathVariable String name,
            @PathVariable @Nullable String version,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        long receivedAt = System.nanoTime();
        long jsonLength = jsonLength(request.getHeader(JSON_LENGTH));
        String tenant = Tenants.of(request);
        try (RequestDecoder decoder = decoders.open(request)) {
            Model model = models.named(tenant, name, version, decoder.memory());
            NamedValues query = decoder.query();
            Inference inference = decoder.body((codecs, body, length) -> new InferenceReader(
                            model, query, codecs, codecs.frames(body, length, jsonLength))
                    .read(reader, decoder.memory()));
            JobSpec spec = RequestHeaders.withConditions(inference.spec(), request);
            String key = RequestHeaders.idempotencyKey(request);
            JobNames.assign(request, spec);
            SynchronousJobs.Completed done = synchronous.run(tenant, spec, key, decoder.memory(), receivedAt, job -> {
                JobReplies.setPlannedHeaders(job, receivedAt, response);
                inference.requireWritable(job.outputTypes(), decoder.limits());
            });
            JobReplies.setHeaders(done.result(), response);
            inference.answer(done.result(), response);
        }
    }

    private static long jsonLength(@Nullable String header) {
        if (header == null) {
            return -1;
        }
        if (header.matches("0+")) {
            throw new Problem(Code.MALFORMED_PARAMETER, "a tensor with no JSON is not read; describe it in inputs.");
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

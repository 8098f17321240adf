package io.warpline.web.jobs;

import io.warpline.executor.HostMemory;
import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.job.BackgroundJobs;
import io.warpline.job.PreparedJob;
import io.warpline.job.SynchronousJobs;
import io.warpline.op.Catalogue;
import io.warpline.op.Op;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.store.IdempotencyKeys;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.Storage;
import io.warpline.web.http.LimitSettings;
import io.warpline.web.http.ReplyFormat;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Function;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Takes jobs: to run while the client waits, or in the background if it prefers. */
@RestController
class JobController {
    private final JobReader reader;
    private final SynchronousJobs waiting;
    private final BackgroundJobs background;
    private final IdempotencyKeys keys;
    private final HostMemory hostMemory;
    private final Limits limits;

    JobController(
            JobReader reader,
            SynchronousJobs waiting,
            BackgroundJobs background,
            Storage storage,
            HostMemory hostMemory,
            LimitSettings limits) {
        this.reader = reader;
        this.waiting = waiting;
        this.background = background;
        this.keys = storage.keys();
        this.hostMemory = hostMemory;
        this.limits = limits.toLimits();
    }

    @PostMapping("/v1/ops/{name}")
    void call(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        Op op = Catalogue.named(name, Code.NOT_FOUND);
        serve(request, response, incoming -> Submission.ofCall(op, incoming, reader));
    }

    @PostMapping("/v1/jobs")
    void job(HttpServletRequest request, HttpServletResponse response) throws IOException {
        serve(request, response, incoming -> Submission.ofJob(incoming, reader));
    }

    private void serve(
            HttpServletRequest request, HttpServletResponse response, Function<RequestDecoder, Submission> read)
            throws IOException {
        long receivedAt = System.nanoTime();
        String tenant = Tenants.of(request);
        boolean later = RequestHeaders.prefersAsync(request);
        String key = RequestHeaders.idempotencyKey(request);
        try (Claim claim = keys.claim(tenant, later ? key : null);
                HostMemory.Scope memory = hostMemory.openScope(tenant)) {
            Submission submission = read.apply(new RequestDecoder(request, limits, memory));
            JobSpec spec = RequestHeaders.withConditions(submission.spec(), request);
            ReplyFormat wish = submission.replyFormat();
            if (spec.options().dryRun()) {
                try (SynchronousJobs.CheckedJob call = waiting.prepare(tenant, spec, memory, receivedAt)) {
                    JobReplies.setPlannedHeaders(call.job(), receivedAt, response);
                    answerDryRun(call.job(), wish, response);
                }
            } else if (later) {
                BackgroundJobReplies.accepted(background.submit(tenant, spec, memory, claim), request, response);
            } else {
                SynchronousJobs.Completed done = waiting.run(tenant, spec, key, memory, receivedAt, job -> {
                    JobReplies.setPlannedHeaders(job, receivedAt, response);
                    wish.choose(job.outputTypes(), limits);
                });
                Format format = wish.choose(Format.typesOf(done.result().outputs()), limits);
                JobReplies.result(done.result(), done.stored(), format, wish.encoding(), response);
            }
        }
    }

    private void answerDryRun(PreparedJob job, ReplyFormat wish, HttpServletResponse response) throws IOException {
        // JSON is also how a client asks for the dry run itself, so its size is not held against the job.
        if (!wish.formats().contains(Format.JSON)) {
            wish.choose(job.outputTypes(), limits);
        }
        JobReplies.dryRun(job, response);
    }
}

package io.warpline.web.jobs;

import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.format.json.JsonTensorWriter.Encoding;
import io.warpline.job.BackgroundJobs;
import io.warpline.job.Job;
import io.warpline.job.JobSummary;
import io.warpline.job.log.LogFields;
import io.warpline.job.log.Traces;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.plan.JobSpec.Tracking;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.Storage;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.Page;
import io.warpline.web.http.Replies;
import io.warpline.web.http.ReplyFormat;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import io.warpline.web.tensors.TensorReplies;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Lists, watches, cancels and forgets background jobs, and sends their outputs. {@link JobController} accepts them. */
@RestController
class BackgroundJobController {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundJobController.class);
    private static final int DEFAULT_PAGE_SIZE = 100;
    private static final int MAX_WAIT_SECONDS = 60;
    private static final int ID_HEAP_BYTES = 80;

    /** A search box that is left empty narrows nothing. */
    private static final OptionType<String> NAME_PART = new OptionType<>(
            Tracking.NAME.expected(),
            Map.of(),
            value -> value.text().isEmpty()
                    ? Optional.of("")
                    : Tracking.NAME.parser().apply(value));

    /** An output of up to 1,024 elements is shown in its job's document. */
    private static final Limits INLINE_OUTPUT_LIMITS = new Limits(0, 0, 1024, 0);

    private final BackgroundJobs jobs;
    private final IdempotencyKeys keys;
    private final RequestDecoder.Factory decoders;

    BackgroundJobController(BackgroundJobs jobs, Storage storage, RequestDecoder.Factory decoders) {
        this.jobs = jobs;
        this.keys = storage.keys();
        this.decoders = decoders;
    }

    @GetMapping("/v1/jobs")
    void list(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            Fields query = decoder.queryFields();
            Job.Filter filter = new Job.Filter(
                    Tenants.takeVisible(request, query).orElse(null),
                    query.take("status", OptionType.choice(Job.Status.class)).orElse(null),
                    query.take("name", NAME_PART).orElse(""));
            Page page = Page.take(query, DEFAULT_PAGE_SIZE);
            query.requireNoOthers();
            decoder.memory().useHeap(page.heapBytes());
            List<Job> found = jobs.list(filter, page.cursor(), page.itemsToFetch());
            decoder.memory()
                    .useHeap(ID_HEAP_BYTES
                            * found.stream()
                                    .mapToLong(job ->
                                            job.after().size() + job.blockedBy().size())
                                    .sum());
            BiConsumer<Job, JsonGenerator> view = Tenants.isOperator(request)
                    ? BackgroundJobReplies::writeForOperator
                    : BackgroundJobReplies::writeState;
            Replies.json(response, json -> page.write("jobs", found, Job::id, job -> view.accept(job, json), json));
        }
    }

    @GetMapping("/v1/jobs/{id}")
    void get(@PathVariable String id, HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            Fields query = decoder.queryFields();
            Duration wait = takeWait(query);
            Encoding encoding =
                    query.take("encoding", OptionType.choice(Encoding.class)).orElse(Encoding.NUMBERS);
            query.requireNoOthers();
            if (Tenants.isOperator(request)) {
                sendToOperator(jobs.await(jobs.tenantOf(id), id, wait, decoder.memory()), response);
                return;
            }
            String tenant = Tenants.of(request);
            Job job = jobs.await(tenant, id, wait, decoder.memory());
            BackgroundJobReplies.send(job, smallOutputs(tenant, job, decoder.memory()), encoding, request, response);
        }
    }

    private static void sendToOperator(Job job, HttpServletResponse response) throws IOException {
        Replies.json(response, json -> BackgroundJobReplies.writeForOperator(job, json));
    }

    /** Reads {@code wait}. One past the maximum is shortened, not refused, since the client can ask again. */
    private static Duration takeWait(Fields query) {
        double seconds = query.take("wait", OptionType.NUMBER)
                .map(number -> number.get(0, DType.FLOAT64).asDouble())
                .orElse(0.0);
        if (!(seconds >= 0)) {
            throw Problem.invalid("wait", "wait must be a number of seconds from 0 to " + MAX_WAIT_SECONDS + ".");
        }
        return Duration.ofMillis((long) (Math.min(seconds, MAX_WAIT_SECONDS) * 1000));
    }

    private Map<String, HostTensor> smallOutputs(String tenant, Job job, HostAllocator memory) {
        if (job.result() == null) {
            return Map.of();
        }
        List<String> small = job.result().outputTypes().entrySet().stream()
                .filter(output -> Format.JSON
                        .refusal(Map.ofEntries(output), INLINE_OUTPUT_LIMITS)
                        .isEmpty())
                .map(Map.Entry::getKey)
                .toList();
        try {
            return jobs.outputs(tenant, job.id(), small, memory);
        } catch (Problem problem) {
            if (problem.code() == Code.DATA_DAMAGED) {
                return Map.of(); // The job's state is still readable, and each href reports the damage.
            }
            throw problem;
        }
    }

    @GetMapping("/v1/jobs/{id}/outputs")
    void outputs(@PathVariable String id, HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            ReplyFormat replyFormat = replyFormat(decoder);
            String tenant = Tenants.of(request);
            JobSummary result = jobs.result(tenant, id, decoder.memory());
            SequencedMap<String, TensorType> types = result.outputTypes();
            Format format = replyFormat.choose(types);
            var outputs = jobs.outputs(tenant, id, types.keySet(), decoder.memory());
            JobReplies.result(
                    result.toResult(id, outputs), null, result.stored(), format, replyFormat.encoding(), response);
        }
    }

    @GetMapping("/v1/jobs/{id}/outputs/{name}")
    void output(
            @PathVariable String id,
            @PathVariable("name") String segment,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            ReplyFormat replyFormat = replyFormat(decoder);
            String tenant = Tenants.of(request);
            JobSummary result = jobs.result(tenant, id, decoder.memory());
            String name = BackgroundJobReplies.outputSegments(result).entrySet().stream()
                    .filter(output -> output.getValue().equals(segment))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(segment);
            TensorType type = result.outputTypes().get(name);
            if (type == null) {
                throw new Problem(
                        Code.NOT_FOUND,
                        "the job has no output %s; GET /v1/jobs/%s lists them.".formatted(Problem.quote(name), id));
            }
            Format format = replyFormat.choose(Map.of(name, type));
            var outputs = jobs.outputs(tenant, id, List.of(name), decoder.memory());
            JobReplies.setHeaders(result.toResult(id, outputs), response);
            TensorReplies.send(name, outputs.firstEntry().getValue(), format, replyFormat.encoding(), response);
        }
    }

    private static ReplyFormat replyFormat(RequestDecoder decoder) {
        NamedValues query = decoder.query();
        ReplyFormat replyFormat = decoder.takeReplyFormat(query);
        new Fields(query.rest()).requireNoOthers();
        return replyFormat;
    }

    @PostMapping("/v1/jobs/{id}/cancel")
    void cancel(@PathVariable String id, HttpServletRequest request, HttpServletResponse response) throws IOException {
        requireNoArguments(request);
        if (Tenants.isOperator(request)) {
            Job job = jobs.cancel(jobs.tenantOf(id), id);
            new LogFields(job.tenant(), id, job.name(), null, Traces.currentId())
                    .addTo(LOG.atInfo())
                    .log("The operator cancelled a job");
            sendToOperator(job, response);
            return;
        }
        BackgroundJobReplies.send(jobs.cancel(Tenants.of(request), id), Map.of(), Encoding.NUMBERS, request, response);
    }

    @DeleteMapping("/v1/jobs/{id}")
    void delete(@PathVariable String id, HttpServletRequest request, HttpServletResponse response) {
        requireNoArguments(request);
        try (Claim claim = keys.claim(Tenants.of(request), RequestHeaders.idempotencyKey(request))) {
            jobs.delete(Tenants.of(request), id, claim);
        }
        response.setStatus(HttpServletResponse.SC_NO_CONTENT);
    }

    /** Refuses a request that has a query, a body or a condition. */
    private void requireNoArguments(HttpServletRequest request) {
        RequestHeaders.requireNoCondition(request);
        try (RequestDecoder decoder = decoders.open(request)) {
            decoder.requireNoFields();
        }
    }
}

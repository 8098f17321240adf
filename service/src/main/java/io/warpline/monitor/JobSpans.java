package io.warpline.monitor;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.warpline.executor.JobListener;
import io.warpline.executor.KernelRun;
import io.warpline.executor.Phase;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/**
 * Adds a job, its phases and its kernels to the trace of the thread that ran it. The spans are made when the job ends,
 * from the times that it measures anyway, so no lane does any tracing. Each has its true length, and starts where the
 * one before it ends.
 */
@Component
class JobSpans implements JobListener {
    private static final List<Phase> IN_ORDER =
            List.of(Phase.DECODE, Phase.COMPILE, Phase.QUEUE, Phase.UPLOAD, Phase.COMPUTE, Phase.DOWNLOAD);

    /** Null unless spans are exported. */
    private final @Nullable Tracer tracer;

    JobSpans(ObjectProvider<Tracer> tracer) {
        this.tracer = tracer.getIfAvailable();
    }

    @Override
    public void succeeded(Success job) {
        if (tracer == null || !Span.current().getSpanContext().isSampled()) {
            return;
        }
        Instant end = Instant.now();
        Instant at = end.minusNanos(job.nanos().getOrDefault(Phase.TOTAL, 0L));
        Span whole = begin(jobSpan(tracer, job.label(), job.tenant(), job.id(), job.device()), Span.current(), at);
        for (Phase phase : IN_ORDER) {
            long nanos = job.nanos().getOrDefault(phase, 0L);
            if (nanos > 0 || phase == Phase.COMPUTE) {
                Span span = begin(tracer.spanBuilder(phase.wireName()), whole, at);
                if (phase == Phase.COMPUTE) {
                    addKernels(tracer, job.kernels(), span, at);
                }
                at = at.plusNanos(nanos);
                span.end(at);
            }
        }
        whole.end(end);
    }

    private static void addKernels(Tracer tracer, List<KernelRun> kernels, Span compute, Instant start) {
        Instant at = start;
        for (KernelRun kernel : kernels) {
            SpanBuilder named = tracer.spanBuilder("kernel " + kernel.name())
                    .setAttribute("warpline.steps", String.join(",", kernel.steps()));
            Span span = begin(named, compute, at);
            at = at.plusNanos(kernel.nanos());
            span.end(at);
        }
    }

    @Override
    public void failed(Failure job) {
        if (tracer == null || !Span.current().getSpanContext().isSampled()) {
            return;
        }
        Instant end = Instant.now();
        SpanBuilder named = jobSpan(tracer, job.label(), job.tenant(), job.id(), job.device())
                .setAttribute("error.type", job.code().wireName());
        begin(named, Span.current(), end.minusNanos(job.totalNanos()))
                .setStatus(StatusCode.ERROR)
                .end(end);
    }

    private static SpanBuilder jobSpan(Tracer tracer, String label, String tenant, String id, String device) {
        return tracer.spanBuilder("run " + label)
                .setAttribute("warpline.tenant", tenant)
                .setAttribute("warpline.job", id)
                .setAttribute("warpline.device", device);
    }

    private static Span begin(SpanBuilder span, Span parent, Instant start) {
        return span.setParent(Context.root().with(parent))
                .setStartTimestamp(start)
                .startSpan();
    }
}

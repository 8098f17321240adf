package io.warpline.job.log;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a thread's trace and its W3C {@code traceparent}, which is how a request brings it and how a
 * background job keeps it. This works whether or not spans are exported, so the log always has the caller's trace.
 */
public final class Traces {
    public static final String HEADER = "traceparent";

    private static final TextMapGetter<String> ONLY_TRACEPARENT =
            (traceparent, key) -> key.equals(HEADER) ? traceparent : null;

    private Traces() {}

    /** The context to work in: this thread's own if it has a trace, and otherwise that of a valid {@code traceparent}. */
    public static Context joining(@Nullable String traceparent) {
        return traceparent == null || Span.current().getSpanContext().isValid()
                ? Context.current()
                : parse(traceparent);
    }

    /** The id of this thread's trace, if it has one. */
    public static @Nullable String currentId() {
        return idIn(Context.current());
    }

    /** This thread's trace, if it has one. */
    public static @Nullable String currentTraceparent() {
        Map<String, String> headers = new HashMap<>();
        W3CTraceContextPropagator.getInstance()
                .inject(
                        Context.current(),
                        headers,
                        (into, key, value) -> Objects.requireNonNull(into).put(key, value));
        return headers.get(HEADER);
    }

    public static @Nullable String idOf(@Nullable String traceparent) {
        return traceparent == null ? null : idIn(parse(traceparent));
    }

    private static Context parse(String traceparent) {
        return W3CTraceContextPropagator.getInstance().extract(Context.root(), traceparent, ONLY_TRACEPARENT);
    }

    private static @Nullable String idIn(Context context) {
        SpanContext span = Span.fromContext(context).getSpanContext();
        return span.isValid() ? span.getTraceId() : null;
    }
}

package io.warpline.job;

import io.warpline.problem.Code;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;

/**
 * The fields that identify a line of the log about a job or a request. An error is given by its code alone, since its
 * detail may quote a tenant's data.
 */
public record LogFields(
        @Nullable String tenant,
        @Nullable String job,
        @Nullable Code code,
        @Nullable String traceId) {

    /** Adds the fields that have a value. */
    public LoggingEventBuilder addTo(LoggingEventBuilder line) {
        line = add(line, "tenant", tenant);
        line = add(line, "job", job);
        line = add(line, "code", code == null ? null : code.wireName());
        return add(line, "trace_id", traceId);
    }

    private static LoggingEventBuilder add(LoggingEventBuilder line, String key, @Nullable String value) {
        return value == null ? line : line.addKeyValue(key, value);
    }
}

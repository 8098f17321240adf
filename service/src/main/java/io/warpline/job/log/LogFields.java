package io.warpline.job.log;

import io.warpline.problem.Code;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;
import tools.jackson.databind.json.JsonMapper;

/**
 * The fields that identify a line of the log about a job or a request. An error is given by its code alone, since its
 * detail may quote a tenant's data.
 */
public record LogFields(
        @Nullable String tenant,
        @Nullable String job,
        @Nullable String name,
        @Nullable Code code,
        @Nullable String traceId) {

    private static final Pattern ONE_WORD = Pattern.compile("[\\w./:-]+");

    /** Adds the fields that have a value. */
    public LoggingEventBuilder addTo(LoggingEventBuilder line) {
        line = add(line, "tenant", tenant);
        line = add(line, "job", job);
        line = add(line, "name", name == null ? null : quoted(name));
        line = add(line, "code", code == null ? null : code.wireName());
        return add(line, "trace_id", traceId);
    }

    /** A name of more than a word goes in quotes, as in logfmt, so that no part of it reads as another field. */
    private static String quoted(String name) {
        return ONE_WORD.matcher(name).matches() ? name : JsonMapper.shared().writeValueAsString(name);
    }

    private static LoggingEventBuilder add(LoggingEventBuilder line, String key, @Nullable String value) {
        return value == null ? line : line.addKeyValue(key, value);
    }
}

package io.warpline.client;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An error reply from the service. Branch on {@link #code}; the message says what to change. */
public final class WarplineException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;
    private final @Nullable String step;
    private final @Nullable String field;
    private final String log;
    private final String printed;

    WarplineException(int status, String code, String detail) {
        this(status, code, detail, null, null, "", "");
    }

    private WarplineException(
            int status,
            String code,
            String detail,
            @Nullable String step,
            @Nullable String field,
            String log,
            String printed) {
        super(message(detail, log, printed));
        this.log = log;
        this.printed = printed;
        this.status = status;
        this.code = code;
        this.step = step;
        this.field = field;
    }

    static WarplineException of(JsonNode problem) {
        return new WarplineException(
                problem.required("status").asInt(),
                problem.required("code").asString(),
                problem.required("detail").asString(),
                problem.path("step").stringValueOpt().orElse(null),
                problem.path("field").stringValueOpt().orElse(null),
                problem.path("log").stringValue(""),
                problem.path("printed").stringValue(""));
    }

    private static String message(String detail, String log, String printed) {
        return detail
                + (log.isEmpty() ? "" : "\n\n" + log.stripTrailing())
                + (printed.isEmpty() ? "" : "\n\nThe kernel printed:\n" + printed.stripTrailing());
    }

    public int status() {
        return status;
    }

    /** Such as {@code shape_mismatch}. It is empty if the answer was not Warpline's own, as from a proxy. */
    public String code() {
        return code;
    }

    /** The id of the step at fault. */
    public Optional<String> step() {
        return Optional.ofNullable(step);
    }

    public Optional<String> field() {
        return Optional.ofNullable(field);
    }

    /** What the compiler or the sanitizer said of your own kernel, or else nothing. The message shows it too. */
    public String log() {
        return log;
    }

    /** What your own kernel printed before it failed, or else nothing. The message shows it too. */
    public String printed() {
        return printed;
    }
}

package io.warpline.web.access;

import io.opentelemetry.context.Scope;
import io.warpline.job.log.LogFields;
import io.warpline.job.log.Traces;
import io.warpline.problem.Code;
import io.warpline.web.http.JobNames;
import io.warpline.web.http.ProblemDocument;
import io.warpline.web.http.Tenants;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;
import org.springframework.util.StringUtils;

/**
 * A filter that joins a request to its caller's trace, and logs one line if it is a delete, a job or a write that
 * failed, or a refusal. A line never has a header or a body, nor a query that may hold data.
 */
final class RequestLog extends HttpFilter {
    private static final Logger LOG = LoggerFactory.getLogger(RequestLog.class);
    private static final Set<String> READS = Set.of("GET", "HEAD", "OPTIONS");
    private static final int MAX_PATH = 256;

    /** Anyone can send wrong keys, so their lines have a limit of their own, and crowd out no others. */
    private final LineLimit refusedKeys = new LineLimit(System::nanoTime);

    private final LineLimit overloads = new LineLimit(System::nanoTime);

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try (Scope _ = Traces.joining(request.getHeader(Traces.HEADER)).makeCurrent()) {
            try {
                chain.doFilter(request, response);
            } finally {
                if (request.getAttribute(ProblemDocument.ATTRIBUTE) instanceof ProblemDocument error) {
                    logError(request, response.getHeader("Warpline-Job"), error);
                }
            }
            if (request.getMethod().equals("DELETE") && response.getStatus() < 300) {
                // A delete that succeeds has understood its whole query, which therefore holds only names.
                String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
                new LogFields(Tenants.of(request), null, null, null, Traces.currentId())
                        .addTo(LOG.atInfo())
                        .log("Deleted {}", StringUtils.truncate(request.getRequestURI() + query, MAX_PATH));
            }
        }
    }

    private void logError(HttpServletRequest request, @Nullable String job, ProblemDocument error) {
        Code code = error.problem().code();
        int status = error.status();
        String tenant = code == Code.UNAUTHORIZED ? null : Tenants.of(request);
        LogFields fields = new LogFields(tenant, job, JobNames.of(request), code, Traces.currentId());
        if (status == 401 || status == 403) {
            refusedKeys
                    .admit()
                    .ifPresent(omitted -> withOmitted(fields, omitted)
                            .addKeyValue("address", request.getRemoteAddr())
                            .log("Access refused"));
        } else if (status == 429 || (status == 503 && job == null)) {
            overloads.admit().ifPresent(omitted -> withOmitted(fields, omitted).log("Refused {}", describe(request)));
        } else if (status >= 500 || !READS.contains(request.getMethod())) {
            fields.addTo(status >= 500 ? LOG.atWarn() : LOG.atInfo()).log("Failed {}", describe(request));
        }
    }

    private static LoggingEventBuilder withOmitted(LogFields fields, long omitted) {
        LoggingEventBuilder line = fields.addTo(LOG.atWarn());
        return omitted == 0 ? line : line.addKeyValue("omitted", omitted);
    }

    /** The path is as it was sent, so any control character in it is still percent-encoded. */
    private static String describe(HttpServletRequest request) {
        return StringUtils.truncate(request.getMethod() + " " + request.getRequestURI(), MAX_PATH);
    }
}

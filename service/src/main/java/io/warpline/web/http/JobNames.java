package io.warpline.web.http;

import io.warpline.plan.JobSpec;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** Holds the {@code name} of a request's job in a request attribute, for the line that is logged if it fails. */
public final class JobNames {
    private static final String ATTRIBUTE = JobNames.class.getName();

    private JobNames() {}

    public static void assign(HttpServletRequest request, JobSpec job) {
        if (job.tracking().name() != null) {
            request.setAttribute(ATTRIBUTE, job.tracking().name());
        }
    }

    public static @Nullable String of(HttpServletRequest request) {
        return (String) request.getAttribute(ATTRIBUTE);
    }
}

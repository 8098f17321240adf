package io.warpline.web.access;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.ProblemDocument;
import io.warpline.web.http.Tenants;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;

/** A filter that identifies the caller from the bearer key. It refuses nobody, since some routes need no key. */
final class ApiKeyFilter extends HttpFilter {
    private static final String SCHEME = "Bearer ";

    private final ApiKeys keys;

    ApiKeyFilter(ApiKeys keys) {
        this.keys = keys;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Caller caller = keys.callerWith(key(request));
        SecurityContextHolder.setContext(new SecurityContextImpl(caller));
        Tenants.assign(request, caller.getPrincipal());
        chain.doFilter(request, response);
    }

    /** Answers a caller who lacks the right to a route. */
    void refuse(HttpServletRequest request, HttpServletResponse response, RuntimeException denial) throws IOException {
        String key = key(request);
        Problem problem;
        if (keys.callerWith(key).hasKey()) {
            problem = new Problem(
                    Code.FORBIDDEN,
                    "this key is not for this route; a tenant's key runs jobs, the operator's key lists and cancels them, and the monitor key only reads the actuator.");
        } else {
            response.setHeader(
                    HttpHeaders.WWW_AUTHENTICATE,
                    "Bearer realm=\"warpline\"" + (key == null ? "" : ", error=\"invalid_token\""));
            problem = new Problem(
                    Code.UNAUTHORIZED,
                    key == null
                            ? "the request has no key; add the header Authorization: Bearer KEY."
                            : "the key is not one of this service's; check it with whoever runs the service.");
        }
        ProblemDocument.of(problem).send(request, response);
    }

    private static @Nullable String key(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        return header != null && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                ? header.substring(SCHEME.length()).strip()
                : null;
    }
}

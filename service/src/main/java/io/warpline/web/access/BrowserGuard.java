package io.warpline.web.access;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.ProblemDocument;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;

/**
 * A filter that refuses cross-site requests and DNS rebinding, by which another site's page could use the service
 * through a visitor's browser.
 */
final class BrowserGuard extends HttpFilter {
    private final BindAddressCheck addressCheck;

    BrowserGuard(BindAddressCheck addressCheck) {
        this.addressCheck = addressCheck;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String refusal = null;
        if (!addressCheck.answersTo(request.getServerName())) {
            refusal =
                    "the Host is %s, and a service with no keys answers only to its own names; use localhost, or add this one to warpline.auth.hosts."
                            .formatted(Problem.quote(request.getServerName()));
        } else if (isCrossSite(request)) {
            refusal =
                    "a page of another site sent this request; call the service from a server, or from its own pages.";
        }
        if (refusal == null || AccessRules.HEALTH.matches(request)) {
            response.setHeader("X-Content-Type-Options", "nosniff");
            chain.doFilter(request, response);
        } else {
            ProblemDocument.of(new Problem(Code.FORBIDDEN, refusal)).send(request, response);
        }
    }

    /** Browsers say where a request comes from in Sec-Fetch-Site, or over plain HTTP to another host only in Origin. */
    private static boolean isCrossSite(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            boolean followsLink =
                    request.getMethod().equals("GET") && "document".equals(request.getHeader("Sec-Fetch-Dest"));
            return !site.equals("same-origin") && !site.equals("none") && !followsLink;
        }
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        return origin != null
                && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader(HttpHeaders.HOST));
    }
}

package io.warpline.web.http;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;

/** Holds the tenant of a request, which decides whose tensors and jobs it sees, in a request attribute. */
public final class Tenants {
    /** The owner of all that is stored by a service with no keys. It is in the records, so it never changes. */
    public static final String DEFAULT = "default";

    private static final String ATTRIBUTE = Tenants.class.getName();

    private Tenants() {}

    public static void assign(HttpServletRequest request, String tenant) {
        request.setAttribute(ATTRIBUTE, tenant);
    }

    /** The request's tenant. It fails for a request that bypassed the security filters. */
    public static String of(HttpServletRequest request) {
        return (String) Objects.requireNonNull(request.getAttribute(ATTRIBUTE), "no key was checked");
    }
}

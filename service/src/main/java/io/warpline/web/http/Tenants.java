package io.warpline.web.http;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;

/** Whose tensors and jobs a request sees. */
public final class Tenants {
    /** The owner of all that is stored by a service with no keys. It is in the records, so it never changes. */
    public static final String DEFAULT = "default";

    private static final String ATTRIBUTE = Tenants.class.getName();

    private Tenants() {}

    public static void assign(HttpServletRequest request, String tenant) {
        request.setAttribute(ATTRIBUTE, tenant);
    }

    /** A request that came by some way around the filters has no tenant, and fails here. */
    public static String of(HttpServletRequest request) {
        return (String) Objects.requireNonNull(request.getAttribute(ATTRIBUTE), "no key was checked");
    }
}

package io.warpline.web.http;

import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Holds the tenant of a request, which decides whose tensors and jobs it sees, in a request attribute. */
public final class Tenants {
    /** The owner of all that is stored by a service with no keys. It is in the records, so it never changes. */
    public static final String DEFAULT = "default";

    /** Stands for the tenant on a request with the operator's key. No tenant can have this name, so it owns nothing. */
    public static final String OPERATOR = "@operator";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}");

    private static final OptionType<String> NAMED = new OptionType<>(
            "a tenant's name", Map.of(), value -> Optional.of(value.text()).filter(Tenants::isName));

    private static final String ATTRIBUTE = Tenants.class.getName();

    private Tenants() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    public static void assign(HttpServletRequest request, String tenant) {
        request.setAttribute(ATTRIBUTE, tenant);
    }

    /** The request's tenant. It fails for a request that bypassed the security filters. */
    public static String of(HttpServletRequest request) {
        return Objects.requireNonNull(find(request), "no key was checked");
    }

    /** Null for a request that was refused before its key was looked at. */
    public static @Nullable String find(HttpServletRequest request) {
        return (String) request.getAttribute(ATTRIBUTE);
    }

    public static boolean isOperator(HttpServletRequest request) {
        return of(request).equals(OPERATOR);
    }

    /** Whose work a listing shows. A tenant sees its own. The operator sees the {@code tenant} asked for, or if this is empty, all. */
    public static Optional<String> takeVisible(HttpServletRequest request, Fields query) {
        return isOperator(request) ? query.take("tenant", NAMED) : Optional.of(of(request));
    }
}

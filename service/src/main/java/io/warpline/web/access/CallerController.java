package io.warpline.web.access;

import io.warpline.web.access.Caller.Right;
import io.warpline.web.http.Tenants;
import java.util.Objects;
import org.springframework.http.MediaType;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tells callers whose key they hold. */
@RestController
class CallerController {
    /**
     * @param tenant whether the caller may run jobs and keep tensors
     * @param hasKey false where the caller needs no key, and sent none that the service knows
     */
    record Identity(String name, boolean tenant, boolean hasKey, boolean operator) {}

    @GetMapping(path = "/v1/caller", produces = MediaType.APPLICATION_JSON_VALUE)
    Identity identify() {
        Caller caller = (Caller)
                Objects.requireNonNull(SecurityContextHolder.getContext().getAuthentication());
        boolean operator = caller.getName().equals(Tenants.OPERATOR);
        return new Identity(
                operator ? "operator" : caller.getName(),
                caller.getAuthorities().contains(Right.WORK),
                caller.hasKey(),
                operator);
    }
}

package io.warpline.web.access;

import io.warpline.web.access.Caller.Right;
import java.util.Objects;
import org.springframework.http.MediaType;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tells callers whose key they hold. */
@RestController
class CallerController {
    /** @param tenant whether the caller may run jobs and keep tensors */
    record Identity(String name, boolean tenant) {}

    @GetMapping(path = "/v1/caller", produces = MediaType.APPLICATION_JSON_VALUE)
    Identity identify() {
        var caller = Objects.requireNonNull(SecurityContextHolder.getContext().getAuthentication());
        return new Identity(caller.getName(), caller.getAuthorities().contains(Right.WORK));
    }
}

package io.warpline.web.access;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AbstractAuthenticationToken;
import org.springframework.security.core.GrantedAuthority;

/** The authenticated sender of a request, and their rights. It never holds their key. */
final class Caller extends AbstractAuthenticationToken {
    enum Right implements GrantedAuthority {
        /** To run jobs and keep tensors, as a tenant. */
        WORK,
        /** To see every tenant's usage and the state of its jobs, and to cancel those. */
        OVERSEE,
        /** To read the actuator's figures on devices and load, which say nothing of another tenant. */
        READ_FIGURES,
        /** To read any endpoint of the actuator that the operator has exposed. */
        READ_ACTUATOR,
        /** To change the service through the actuator. No key gives it. */
        WRITE_ACTUATOR;

        @Override
        public String getAuthority() {
            return name();
        }
    }

    private static final long serialVersionUID = 1;

    private final String name;
    private final boolean hasKey;

    Caller(String name, boolean hasKey, Right... rights) {
        super(List.of(rights));
        this.name = name;
        this.hasKey = hasKey;
        setAuthenticated(true);
    }

    boolean hasKey() {
        return hasKey;
    }

    @Override
    public String getPrincipal() {
        return name;
    }

    @Override
    public @Nullable Object getCredentials() {
        return null;
    }
}

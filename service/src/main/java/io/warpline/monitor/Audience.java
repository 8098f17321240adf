package io.warpline.monitor;

import java.util.Optional;

/** Who is reading the actuator on the current thread. */
public interface Audience {
    /** The tenant whose key the request has. Empty for an operator, who may see the work of every tenant. */
    Optional<String> tenant();
}

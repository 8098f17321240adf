package io.warpline.store.cluster;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Turns a database or bucket failure into an error for clients, and logs only the first failure of each outage. */
final class OutageReporter {
    private static final Logger LOG = LoggerFactory.getLogger(OutageReporter.class);

    private final String server;
    private final AtomicReference<@Nullable Code> outage = new AtomicReference<>();

    OutageReporter(String server) {
        this.server = server;
    }

    /** The cause names hosts and users, so it goes to the log alone. */
    Problem failed(Exception cause) {
        if (outage.getAndSet(Code.STORAGE_UNAVAILABLE) == null) {
            LOG.warn("The {} does not serve: {}", server, describe(cause));
        }
        return new Problem(
                Code.STORAGE_UNAVAILABLE, "the service cannot use its %s just now; retry shortly.".formatted(server));
    }

    /** As {@link #failed}, for a failure that no retry can mend. */
    Problem refused(Exception cause) {
        if (outage.getAndSet(Code.STORAGE_REFUSED) != Code.STORAGE_REFUSED) {
            LOG.error("The {} refuses the service: {}", server, describe(cause));
        }
        return new Problem(
                Code.STORAGE_REFUSED,
                "the service's %s refuses it, and a retry will not help; tell whoever runs the service, whose log says why."
                        .formatted(server));
    }

    void succeeded() {
        if (outage.get() != null && outage.getAndSet(null) != null) {
            LOG.info("The {} serves again", server);
        }
    }

    static String describe(Exception failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        return root.getClass().getSimpleName() + ": " + root.getMessage();
    }
}

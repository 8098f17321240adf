package io.warpline.store.cluster;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Turns a database or bucket failure into a 503, and logs only the first failure of each outage. */
final class OutageReporter {
    private static final Logger LOG = LoggerFactory.getLogger(OutageReporter.class);

    private final String server;
    private final AtomicBoolean failing = new AtomicBoolean();

    OutageReporter(String server) {
        this.server = server;
    }

    /** The cause names hosts and users, so it goes to the log alone. */
    Problem failed(Exception cause) {
        if (!failing.getAndSet(true)) {
            LOG.warn("The {} does not serve: {}", server, describe(cause));
        }
        return new Problem(
                Code.STORAGE_UNAVAILABLE, "the service cannot use its %s just now; retry shortly.".formatted(server));
    }

    void succeeded() {
        if (failing.get() && failing.getAndSet(false)) {
            LOG.info("The {} serves again", server);
        }
    }

    static String describe(Exception failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        return root.getClass().getSimpleName() + ": " + root.getMessage();
    }
}

package io.warpline.job;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A background job's record, less the two parts that can be large: its outputs' names and its result.
 *
 * @param attempt the number of the only run that may change it
 * @param deviceLosses how often a device was lost while it ran
 * @param recordBytes what the whole record counts for in the tenant's quota
 * @param traceparent the trace of the request that submitted it
 */
record JobRow(
        Job job,
        long attempt,
        int deviceLosses,
        Instant deadline,
        long recordBytes,
        @Nullable String requestBlob,
        @Nullable String outputsBlob,
        @Nullable String traceparent,
        boolean hasWebhook) {

    String tenant() {
        return job.tenant();
    }

    String id() {
        return job.id();
    }

    boolean isOpen() {
        return !job.status().isFinished();
    }
}

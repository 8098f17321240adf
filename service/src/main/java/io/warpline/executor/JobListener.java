package io.warpline.executor;

import io.warpline.problem.Code;
import java.util.List;
import java.util.Map;

/** Receives the pool's events. It is called on requests' and lanes' threads, so it must be quick and must not throw. */
public interface JobListener {
    /**
     * A job that succeeded.
     *
     * @param label its op, or {@code job}; never a user's text
     */
    record Success(
            String tenant,
            String label,
            String device,
            Map<Phase, Long> nanos,
            long uploadedBytes,
            long downloadedBytes) {}

    default void succeeded(Success job) {}

    /** A job that was planned, and then refused, stopped or failed. */
    default void failed(String label, String device, Code code) {}

    /** A device failed in a way that only a new process can mend. */
    default void deviceLost(String device, String reason) {}

    static JobListener all(List<JobListener> listeners) {
        return new JobListener() {
            @Override
            public void succeeded(Success job) {
                listeners.forEach(listener -> listener.succeeded(job));
            }

            @Override
            public void failed(String label, String device, Code code) {
                listeners.forEach(listener -> listener.failed(label, device, code));
            }

            @Override
            public void deviceLost(String device, String reason) {
                listeners.forEach(listener -> listener.deviceLost(device, reason));
            }
        };
    }
}

package io.warpline.executor;

import io.warpline.problem.Code;
import java.util.List;
import java.util.Map;

/** Receives the pool's events. It is called on requests' and lanes' threads, so it must be quick and must not throw. */
public interface JobListener {
    /** In a label, this comes before the name of a program, which is a user's text. */
    String PROGRAM_PREFIX = "program:";

    /**
     * A job that succeeded.
     *
     * @param label its op, {@code job}, or {@link #PROGRAM_PREFIX} and its program
     * @param batchSize how many jobs shared its pass
     */
    record Success(
            String tenant,
            String id,
            String label,
            String device,
            Map<Phase, Long> nanos,
            List<KernelRun> kernels,
            long uploadedBytes,
            long downloadedBytes,
            int batchSize) {
        /** The time that it spent on its device, in copies and kernels. The jobs of a batch have equal shares. */
        public long deviceNanos() {
            return (nanos.getOrDefault(Phase.UPLOAD, 0L)
                            + nanos.getOrDefault(Phase.COMPUTE, 0L)
                            + nanos.getOrDefault(Phase.DOWNLOAD, 0L))
                    / batchSize;
        }
    }

    /**
     * A job that was planned, and then refused, stopped or failed.
     *
     * @param deviceNanos see {@link JobControl#deviceNanos}
     */
    record Failure(
            String tenant, String id, String label, String device, Code code, long totalNanos, long deviceNanos) {}

    default void succeeded(Success job) {}

    default void failed(Failure job) {}

    /** A device failed in a way that only a new process can mend. */
    default void deviceLost(String device, String reason) {}

    static JobListener all(List<JobListener> listeners) {
        return new JobListener() {
            @Override
            public void succeeded(Success job) {
                listeners.forEach(listener -> listener.succeeded(job));
            }

            @Override
            public void failed(Failure job) {
                listeners.forEach(listener -> listener.failed(job));
            }

            @Override
            public void deviceLost(String device, String reason) {
                listeners.forEach(listener -> listener.deviceLost(device, reason));
            }
        };
    }
}

package io.warpline.backend;

import java.time.Duration;

/**
 * The processes in which a GPU runs users' kernels, one for each tenant. The executor decides when each starts and ends,
 * counts their memory, and lets only one thread at a time use a tenant's.
 */
public interface Workers extends AutoCloseable {
    /** How many may exist at once. */
    int limit();

    /** How long one is kept after its last job. */
    Duration idleTime();

    /** The device memory that one takes for as long as it exists. */
    long bytesEach();

    /**
     * Starts a tenant's worker, on a platform thread. A kernel that finds none running starts it too.
     *
     * @param checkpoint is called while this waits, and throws if the wait should end
     */
    void start(String tenant, Runnable checkpoint);

    /** Whether a tenant's worker is there to be used again. It does not wait. */
    boolean isRunning(String tenant);

    /** Ends a tenant's worker, on a platform thread, and returns once its memory is free. */
    void end(String tenant);

    /** Ends them all. */
    @Override
    void close();
}

package io.warpline.executor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The line between a job and whoever runs it: a deadline and a way to stop it, and its progress. Safe for any thread. */
public final class JobControl {
    private final String tenant;
    private final Duration timeout;
    private final long deadline;
    private final CompletableFuture<Problem> stopped = new CompletableFuture<>();
    private final Runnable onStart;
    private volatile boolean started;
    private volatile boolean stoppedAlone;
    private volatile int stepsDone;

    /** Starts the clock, for work that is no tenant's. */
    public JobControl(Duration timeout) {
        this("", timeout, () -> {});
    }

    /**
     * Starts the clock.
     *
     * @param tenant whose turns in the queue the job takes
     * @param onStart runs on the lane that takes the job, so it must be quick
     */
    public JobControl(String tenant, Duration timeout, Runnable onStart) {
        this.tenant = tenant;
        this.onStart = onStart;
        this.timeout = timeout;
        this.deadline = System.nanoTime() + timeout.toNanos();
    }

    /** Fails the job with {@code reason}: at once if it is waiting, and at its next checkpoint if it is running. */
    public void stop(Problem reason) {
        stopped.complete(reason);
    }

    public void cancel() {
        stop(new Problem(Code.CANCELLED, "the job was cancelled."));
    }

    /** Whether the job has left the queue for a lane or a loader. */
    public boolean hasStarted() {
        return started;
    }

    /** Whether it was the only job on a device when that was lost or closed. */
    public boolean wasStoppedAlone() {
        return stoppedAlone;
    }

    public int stepsDone() {
        return stepsDone;
    }

    /** Throws if the job should go no further. */
    public void checkpoint() {
        if (nanosLeft() <= 0) {
            expire();
        }
        if (stopped.isDone()) {
            throw stopped.join();
        }
    }

    void expire() {
        stop(new Problem(
                Code.TIMEOUT,
                "the job did not finish within its timeout of %s s; raise timeout, or send less work."
                        .formatted(timeout.toNanos() / 1e9)));
    }

    public String tenant() {
        return tenant;
    }

    long nanosLeft() {
        return deadline - System.nanoTime();
    }

    CompletableFuture<Problem> stopped() {
        return stopped;
    }

    void start() {
        if (!started) {
            started = true;
            onStart.run();
        }
    }

    /** Stops a running job because its device takes no more. */
    void stopWithDevice(Problem reason, boolean alone) {
        stoppedAlone = alone;
        stop(reason);
    }

    void reach(int steps) {
        stepsDone = steps;
    }
}

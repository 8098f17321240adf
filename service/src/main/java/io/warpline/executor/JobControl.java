package io.warpline.executor;

import io.warpline.memory.Peer;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Carries a job's deadline, a request to stop it, and its progress between the job and its runner. It is thread-safe.
 */
public sealed class JobControl permits BatchControl {
    /** How often a job's caller is looked for. A job that ends sooner pays nothing for that. */
    private static final Duration CALLER_POLL = Duration.ofMillis(500);

    /** How far the outermost loop that is running has come. */
    public record LoopProgress(String step, long iterations, long maxIterations) {}

    private final String tenant;
    private final Duration timeout;
    private final long deadline;
    private final CompletableFuture<Problem> stopped = new CompletableFuture<>();
    private final Runnable onStart;
    private final Peer caller;
    private final DeviceClock clock = new DeviceClock();
    private long callerSeenAt = System.nanoTime();
    private volatile boolean started;
    private volatile boolean stoppedAlone;
    private volatile int stepsDone;
    private volatile @Nullable LoopProgress loop;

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
        this(tenant, timeout, onStart, Peer.NONE);
    }

    /** Starts the clock, for a job that is cancelled if its caller leaves. The caller's own thread must run it. */
    public JobControl(String tenant, Duration timeout, Peer caller) {
        this(tenant, timeout, () -> {}, caller);
    }

    private JobControl(String tenant, Duration timeout, Runnable onStart, Peer caller) {
        this.caller = caller;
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

    /** Its time on a lane or a loader so far. That leaves out a loop's pauses, and the other members' shares of a batch. */
    public long deviceNanos() {
        return clock.nanos();
    }

    /** Whether it was the only job on a device when that was lost or closed. */
    public boolean wasStoppedAlone() {
        return stoppedAlone;
    }

    public int stepsDone() {
        return stepsDone;
    }

    public Optional<LoopProgress> loopProgress() {
        return Optional.ofNullable(loop);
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

    /** Waits until some work for the job has ended, in any way, or until the job is stopped. */
    public void await(CompletableFuture<?> work) {
        while (!work.isDone() && !stopped.isDone()) {
            try {
                work.get(Math.min(nanosLeft(), CALLER_POLL.toNanos()), TimeUnit.NANOSECONDS);
            } catch (TimeoutException _) {
                if (nanosLeft() <= 0) {
                    expire();
                }
                lookForCaller();
            } catch (InterruptedException _) {
                stop(shuttingDown());
                Thread.currentThread().interrupt();
            } catch (ExecutionException _) {
                return;
            }
        }
    }

    /** Cancels the job if its caller has left. Only the thread that waits for the job calls this. */
    void lookForCaller() {
        long now = System.nanoTime();
        if (now - callerSeenAt >= CALLER_POLL.toNanos()) {
            callerSeenAt = now;
            if (caller.hasLeft()) {
                stop(
                        new Problem(
                                Code.CANCELLED,
                                "the job was cancelled because its client closed the connection; keep both directions open until the reply."));
            }
        }
    }

    static Problem shuttingDown() {
        return new Problem(Code.SHUTTING_DOWN, "the service is shutting down; retry shortly.");
    }

    private void expire() {
        stop(new Problem(
                Code.TIMEOUT,
                "the job did not finish within its timeout of %s s; raise timeout, or send less work."
                        .formatted(timeout.toNanos() / 1e9)));
    }

    public String tenant() {
        return tenant;
    }

    private long nanosLeft() {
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

    /** See {@link DeviceClock#setShare}. */
    void setLaneShare(double fraction) {
        clock.setShare(fraction);
    }

    /** Stops a running job because its device takes no more. */
    void stopWithDevice(Problem reason, boolean alone) {
        stoppedAlone = alone;
        stop(reason);
    }

    void reach(int steps) {
        stepsDone = steps;
        loop = null;
    }

    void reach(int steps, LoopProgress progress) {
        stepsDone = steps;
        loop = progress;
    }
}

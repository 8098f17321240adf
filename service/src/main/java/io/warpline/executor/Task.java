package io.warpline.executor;

import io.warpline.plan.Plan;
import io.warpline.tensor.HostTensor;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A plan on its way through a device's queue and one of its lanes, with the host memory that its results go to. */
final class Task {
    final Plan plan;
    final Map<String, HostTensor> results;
    final JobControl control;
    final boolean small;
    final Optional<Batch.Candidate> batchCandidate;
    final long compileNanos;
    final long queuedAt = System.nanoTime();
    /** Completed only once no lane touches the task's host memory any more. */
    final CompletableFuture<Outcome> done = new CompletableFuture<>();

    /** What a loader did for it. The queue's lock hands these on to the lane. */
    long loadNanos;

    long loadedBytes;

    Task(Plan plan, boolean small, Map<String, HostTensor> results, JobControl control, long compileNanos) {
        this.plan = plan;
        this.results = results;
        this.control = control;
        this.small = small;
        this.batchCandidate = Batch.Candidate.of(plan);
        this.compileNanos = compileNanos;
    }

    boolean hasLoops() {
        return !plan.graph().loops().isEmpty();
    }

    boolean isStoppedButNotDone() {
        return control.stopped().isDone() && !done.isDone();
    }

    String tenant() {
        return control.tenant();
    }
}

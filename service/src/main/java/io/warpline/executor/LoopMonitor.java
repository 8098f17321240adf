package io.warpline.executor;

import io.warpline.plan.Graph;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Does the host's part between the rounds of a job's loops: it stops the job, reports its progress, reads its guards, and
 * lets other jobs have its lane.
 */
public final class LoopMonitor {
    /** How long a loop runs before its guards are read and other jobs are let in. */
    static final Duration TIME_SLICE = Duration.ofMillis(20);

    private final Graph graph;
    private final JobControl control;
    private final Function<Graph.Guard, Optional<Problem>> readGuard;
    private final Runnable offerLane;
    private long sliceBegan = System.nanoTime();

    /**
     * Watches one run of a graph.
     *
     * @param readGuard downloads a guard's integer and judges it
     * @param offerLane may drain the lane and wait while other jobs use it
     */
    public LoopMonitor(
            Graph graph, JobControl control, Function<Graph.Guard, Optional<Problem>> readGuard, Runnable offerLane) {
        this.graph = graph;
        this.control = control;
        this.readGuard = readGuard;
        this.offerLane = offerLane;
    }

    /**
     * Throws if the job should go no further. It is called between rounds, at least once in each time slice.
     *
     * @param rounds how many the loop has run since it was entered, 1 or more
     */
    public void afterRounds(Graph.Loop loop, long rounds) {
        control.checkpoint();
        if (graph.loops().stream().anyMatch(outermost -> outermost.position() == loop.position())) {
            String id = graph.steps().get(loop.position()).id();
            control.reach(loop.position(), new JobControl.LoopProgress(id, rounds, loop.maxIterations()));
        }
        if (System.nanoTime() - sliceBegan >= TIME_SLICE.toNanos()) {
            failEarly(loop);
            offerLane.run();
            control.checkpoint();
            sliceBegan = System.nanoTime();
        }
    }

    /** A fault in an early round would otherwise come to light only after the last, or be hidden by a timeout. */
    private void failEarly(Graph.Loop loop) {
        for (Graph.Guard guard : loop.guards()) {
            if (!guard.warnsOnly()) {
                readGuard.apply(guard).ifPresent(problem -> {
                    throw problem;
                });
            }
        }
    }
}

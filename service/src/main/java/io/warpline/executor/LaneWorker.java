package io.warpline.executor;

import io.warpline.backend.Device;
import io.warpline.backend.DeviceLostException;
import io.warpline.backend.Lane;
import io.warpline.executor.DeviceQueue.Admitted;
import io.warpline.executor.DeviceQueue.Assignment;
import io.warpline.executor.batch.Batchable;
import io.warpline.plan.Invocation;
import io.warpline.plan.Plan;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread of one lane or loader. It takes jobs until its queue closes, and ends each of them whatever happens. */
final class LaneWorker implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(LaneWorker.class);

    private final Device device;
    private final Lane lane;
    private final DeviceQueue queue;
    private final DeviceQueue.LaneSlot slot;
    private final Function<Invocation, Plan> planner;
    private final Function<Throwable, Problem> onLoss;

    /** {@code onLoss} takes the device out of service, and says what to tell its jobs. */
    LaneWorker(
            Device device,
            Lane lane,
            DeviceQueue queue,
            DeviceQueue.LaneSlot slot,
            Function<Invocation, Plan> planner,
            Function<Throwable, Problem> onLoss) {
        this.device = device;
        this.lane = lane;
        this.queue = queue;
        this.slot = slot;
        this.planner = planner;
        this.onLoss = onLoss;
    }

    @Override
    public void run() {
        try {
            for (Optional<Assignment> next = queue.next(slot); next.isPresent(); next = queue.next(slot)) {
                perform(next.get());
            }
            lane.adopt();
            lane.close();
        } catch (RuntimeException | Error failure) {
            var _ = onLoss.apply(failure);
        }
    }

    /** Drives the lane from the calling thread: this worker's, or one that borrowed it for a {@link DeviceQueue.InlineRun}. */
    void perform(Assignment assignment) {
        prepare(assignment);
        if (assignment.jobs().isEmpty()) {
            return;
        }
        if (slot.role == DeviceQueue.Role.LOADER) {
            load(assignment.jobs().getFirst());
        } else {
            serve(assignment.jobs());
        }
    }

    private void prepare(Assignment assignment) {
        try {
            lane.adopt();
            if (!assignment.discarded().isEmpty()) {
                assignment.discarded().forEach(it -> it.free(lane));
                lane.drain();
            }
        } catch (RuntimeException failure) {
            var _ = onLoss.apply(failure); // that also stops the job, if there is one
        }
    }

    private void load(Admitted job) {
        try (LoadRun run = new LoadRun(device, lane, job.task())) {
            run.execute(job.grant(), queue::filled);
        } catch (RuntimeException | Error failure) {
            Runnable ending = failing(List.of(job.task()), failure);
            queue.loadEnded(slot, false);
            ending.run();
            return;
        }
        queue.loadEnded(slot, true);
    }

    private void serve(List<Admitted> jobs) {
        List<Runnable> endings = new ArrayList<>();
        if (jobs.size() == 1 || !runTogether(jobs, endings)) {
            jobs.forEach(job -> endings.add(runAlone(job)));
        }
        queue.finished(slot);
        endings.forEach(Runnable::run);
    }

    private Runnable runAlone(Admitted job) {
        try {
            Outcome outcome = execute(job);
            return () -> job.task().done.complete(outcome);
        } catch (RuntimeException | Error failure) {
            return failing(List.of(job.task()), failure);
        }
    }

    private Outcome execute(Admitted job) {
        try (LaneRun run = new LaneRun(lane, queue, job.task(), job.grant(), this::offerLane)) {
            return run.execute();
        }
    }

    /**
     * Lets other jobs have the lane for about a time slice, or until one that takes longer has ended. This thread holds its
     * own job's state, so each of those gets a new thread.
     *
     * @return the nanoseconds for which they had it
     */
    private long offerLane() {
        long began = System.nanoTime();
        long lent = 0;
        boolean paused = true;
        while (paused && System.nanoTime() - began < LoopMonitor.TIME_SLICE.toNanos() && queue.isWanted(slot)) {
            lane.drain();
            long drained = System.nanoTime();
            paused = queue.pause(
                    slot,
                    guest -> Thread.ofPlatform()
                            .name(device.id() + "-lane-guest")
                            .daemon()
                            .start(() -> perform(guest)));
            lane.adopt();
            lent += System.nanoTime() - drained;
        }
        return lent;
    }

    /**
     * Runs a batch as one job.
     *
     * @return false if its members must run one by one: there was no memory for the job, or it failed or had a warning,
     *     and nobody knows on whose account
     */
    private boolean runTogether(List<Admitted> jobs, List<Runnable> endings) {
        try (BatchRun batch = new BatchRun(jobs)) {
            Batchable.Merged merged = batch.merge();
            Admitted job = batch.admit(merged.invocation(), planner);
            long missing = job.grant().workingBytes() - batch.grantedBytes();
            if (missing > 0 && !queue.extend(slot, missing)) {
                return false;
            }
            Outcome outcome = execute(job);
            if (!outcome.warnings().isEmpty()) {
                return false;
            }
            endings.addAll(batch.split(merged, outcome));
            return true;
        } catch (RuntimeException | Error failure) {
            if (loss(failure).isPresent()) {
                endings.add(failing(jobs.stream().map(Admitted::task).toList(), failure));
                return true;
            }
            if (!(failure instanceof Problem)) {
                LOG.error("A batch failed on {}, so its jobs run one by one.", device.id(), failure);
            }
            return false;
        }
    }

    private Runnable failing(List<Task> tasks, Throwable failure) {
        Throwable told = loss(failure).<Throwable>map(onLoss).orElse(failure);
        return () -> tasks.forEach(task -> task.done.completeExceptionally(told));
    }

    /** A loss can come to light while a job that failed for another reason is cleared away. */
    private static Optional<Throwable> loss(Throwable failure) {
        return Stream.concat(Stream.of(failure), Arrays.stream(failure.getSuppressed()))
                .filter(DeviceLostException.class::isInstance)
                .findFirst();
    }
}

package io.warpline.job;

import io.opentelemetry.context.Scope;
import io.warpline.executor.JobControl;
import io.warpline.job.log.Traces;
import io.warpline.memory.HostMemory;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.Storage;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.store.program.ProgramSnapshot;
import io.warpline.store.tensor.Snapshot;
import io.warpline.store.tensor.StagedPuts;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * One run of a background job. Each of its writes first checks that it is still the job's latest attempt, so a run that
 * was cancelled, timed out or taken for dead changes nothing, however far it has come.
 */
final class Attempt {
    /** The services that all attempts share. */
    record Context(
            JobRunner runner,
            HostMemory hostMemory,
            Storage storage,
            JobRecords records,
            JobBlobs blobs,
            LoopWorkerLimit loopWorkers,
            InstantSource clock) {
        /** Whether a job that this instance cannot run now may be left to another. */
        boolean hasOtherInstances() {
            return storage.cluster().isPresent();
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

    private static final Duration MIN_PAUSE = Duration.ofMillis(20);
    private static final Duration MAX_PAUSE = Duration.ofMillis(500);
    private static final Duration MAX_WAIT_ON_WORKER = Duration.ofSeconds(2);
    private static final Duration MAX_WAIT_IN_QUEUE = Duration.ofSeconds(60);

    /** A job fails after this many device losses, even if synchronous jobs shared the device each time. */
    private static final int MAX_DEVICE_LOSSES = 5;

    /** The errors that may mean only that a larger or newer instance accepted the job. */
    private static final Set<Code> BEYOND_THIS_INSTANCE =
            Set.of(Code.TOO_LARGE, Code.UNKNOWN_DEVICE, Code.UNKNOWN_OP, Code.KERNEL_REFUSED, Code.LIBRARY_MISSING);

    private final Context context;
    private final JobRow row;
    private final List<String> outputNames;
    private final Snapshot tensors;
    private final JobControl control;
    private volatile @Nullable Instant startedAt;

    Attempt(Context context, JobRow row, List<String> outputNames, Snapshot tensors) {
        this.outputNames = outputNames;
        this.context = context;
        this.row = row;
        this.tensors = tensors;
        this.control =
                new JobControl(row.tenant(), Duration.between(context.clock.instant(), row.deadline()), this::started);
    }

    static Problem timedOut(JobRow row) {
        Problem waitingFor = row.job().problem();
        List<String> blockedBy = row.job().blockedBy();
        String advice = blockedBy.isEmpty()
                ? "raise timeout, or send less work."
                : "it was still waiting for the job %s, so raise timeout.".formatted(blockedBy.getFirst());
        return new Problem(
                Code.TIMEOUT,
                "the job did not finish within its timeout of %s s; %s"
                        .formatted(
                                Duration.between(row.job().createdAt(), row.deadline())
                                                .toMillis()
                                        / 1e3,
                                waitingFor == null ? advice : waitingFor.detail()));
    }

    long number() {
        return row.attempt();
    }

    JobControl control() {
        return control;
    }

    /** Whether it was on a device that was lost, and must now show, alone, that it was not the cause. */
    boolean isSuspect() {
        return row.deviceLosses() > 0;
    }

    /** Ends the job or requeues it. Throws only if the records or the disk fail, and then it is tried again. */
    void run() {
        try (tensors;
                Scope _ = Traces.joining(row.traceparent()).makeCurrent()) {
            runWhenThereIsRoom();
        } catch (Problem problem) {
            failOrRequeue(problem);
        } catch (DataAccessException | UncheckedIOException outage) {
            throw outage;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError bug) {
            LOG.error("The job {} failed unexpectedly", row.id(), bug);
            failOrRequeue(new Problem(Code.INTERNAL, "the job failed unexpectedly; the service's log has the cause."));
        }
    }

    /**
     * Retries while the queue or the memory is full, and holds no memory meanwhile. It soon gives up its worker, which
     * other tenants' jobs need. In a cluster it does so at once, since another instance may have room.
     */
    private void runWhenThereIsRoom() {
        long waitLeft = context.hasOtherInstances() ? 0 : MAX_WAIT_ON_WORKER.toNanos();
        for (long pause = MIN_PAUSE.toNanos(); ; pause = Math.min(2 * pause, MAX_PAUSE.toNanos())) {
            control.checkpoint();
            try (HostMemory.Scope memory = context.hostMemory.openScope(row.tenant())) {
                runOnce(memory);
                return;
            } catch (Problem problem) {
                if (waitLeft <= 0 || (problem.code() != Code.QUEUE_FULL && problem.code() != Code.MEMORY_FULL)) {
                    throw problem;
                }
            }
            LockSupport.parkNanos(pause);
            waitLeft -= pause;
        }
    }

    private void runOnce(HostMemory.Scope memory) {
        long began = System.nanoTime();
        Optional<JobSpec> request = context.blobs.readRequest(row, outputNames, memory);
        if (request.isEmpty()) {
            throw new Problem(Code.DATA_DAMAGED, "the records no longer have the job's request; submit it again.");
        }
        JobSpec spec = request.get();
        JobResult result;
        // If the job is cancelled its pins go, and this keeps its programs until the run has stopped.
        try (ProgramSnapshot _ = context.storage.programs().snapshot(row.tenant(), spec.callees())) {
            PreparedJob job = context.runner.prepare(row.tenant(), spec, tensors::source, memory, began);
            Supplier<JobResult> run = () -> job.run(row.id(), control);
            result = job.hasLoops() ? context.loopWorkers.run(row.tenant(), run) : run.get();
        }
        try (StagedPuts stores = StoreClauses.stage(context.storage.tensors(), row.tenant(), spec, result);
                StagedBlob outputs = result.outputs().isEmpty()
                        ? null
                        : context.blobs.stageOutputs(row.tenant(), row.id(), result.outputs())) {
            ifOwned(Write.ADDING, (tx, current) -> {
                if (!context.clock.instant().isBefore(row.deadline())) {
                    throw timedOut(current);
                }
                JobSummary summary = JobSummary.of(result, StoreClauses.commit(tx, stores));
                context.records.succeed(
                        tx,
                        current,
                        summary,
                        outputs == null ? null : outputs.makeLive(tx).path());
                context.storage.quota().requireRoomForRecords(tx, row.tenant());
            });
        }
    }

    private void failOrRequeue(Problem problem) {
        JobRecords records = context.records;
        ifOwned(Write.FREEING, (tx, current) -> {
            switch (problem.code()) {
                case SHUTTING_DOWN, CANCELLED -> records.requeue(tx, current, problem, null);
                case STORAGE_FULL, STORAGE_UNAVAILABLE, STORAGE_REFUSED, QUEUE_FULL, MEMORY_FULL ->
                    records.requeue(tx, current, problem, retryTime());
                case TIMEOUT -> records.fail(tx, current, control.stepsDone(), timedOut(row));
                case DEVICE_LOST -> {
                    if (control.hasStarted()) {
                        records.countDeviceLoss(tx, current);
                    }
                    if (causedDeviceLoss()) {
                        records.fail(tx, current, control.stepsDone(), brokeTheDevice());
                    } else {
                        records.requeue(tx, current, problem, null);
                    }
                }
                default -> {
                    if (context.hasOtherInstances()
                            && !control.hasStarted()
                            && BEYOND_THIS_INSTANCE.contains(problem.code())) {
                        records.requeue(tx, current, problem, retryTime());
                    } else {
                        records.fail(tx, current, control.stepsDone(), problem);
                    }
                }
            }
        });
    }

    private boolean causedDeviceLoss() {
        return control.hasStarted()
                && isSuspect()
                && (control.wasStoppedAlone() || row.deviceLosses() + 1 >= MAX_DEVICE_LOSSES);
    }

    private Problem brokeTheDevice() {
        return new Problem(
                Code.DEVICE_LOST,
                "the device failed each of the %d times that this job ran, so it is not run again; see the service's log."
                        .formatted(row.deviceLosses() + 1));
    }

    /**
     * When to try again. The delay grows, since the job may be computed again just to find out whether there is room.
     */
    private Instant retryTime() {
        return context.clock.instant().plusSeconds(Math.min(row.attempt(), MAX_WAIT_IN_QUEUE.toSeconds()));
    }

    private void ifOwned(Write kind, BiConsumer<Transaction, JobRow> change) {
        context.storage.database().change(kind, tx -> {
            recordStart(tx);
            context.records.findOwned(tx, row.id(), row.attempt()).ifPresent(current -> change.accept(tx, current));
        });
    }

    /** Called on a lane, which must not wait for the records. */
    private void started() {
        startedAt = context.clock.instant();
        Thread.startVirtualThread(() -> {
            try {
                context.storage.database().change(Write.BOOKKEEPING, this::recordStart);
            } catch (RuntimeException failure) {
                LOG.debug("The job {} runs, but shows as queued", row.id(), failure);
            }
        });
    }

    private void recordStart(Transaction tx) {
        Instant start = startedAt;
        if (start != null) {
            context.records.markRunning(tx, row, start);
        }
    }
}

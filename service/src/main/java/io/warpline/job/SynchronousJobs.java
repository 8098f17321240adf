package io.warpline.job;

import io.warpline.executor.JobControl;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Planner;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.Storage;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.StagedPuts;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs jobs while the client waits. They read stored tensors, and leave nothing on disk but what they store. */
public final class SynchronousJobs {
    /** A job's result, and the tensors that it stored. */
    public record Completed(JobResult result, List<Receipt> stored) {}

    /** A job that is ready to run. What it reads from the store stays readable until it is closed. */
    public record CheckedJob(PreparedJob job, StoredInputs stored) implements AutoCloseable {
        @Override
        public void close() {
            stored.close();
        }
    }

    private final JobRunner runner;
    private final Storage storage;

    public SynchronousJobs(JobRunner runner, Storage storage) {
        this.runner = runner;
        this.storage = storage;
    }

    /**
     * Runs a job, unless its idempotency key shows that it has already stored: then it gives the first answer. A job
     * that stores nothing can run any number of times, so its key is passed over.
     *
     * @param check sees the job once it is planned, and may refuse it before it runs
     */
    public Completed run(
            String tenant,
            JobSpec spec,
            @Nullable String idempotencyKey,
            HostAllocator memory,
            long receivedAt,
            Consumer<PreparedJob> check) {
        spec.tracking().requireNoneForTheBackground();
        String key = spec.store().isEmpty() ? null : idempotencyKey;
        JobControl control = PreparedJob.synchronousControl(tenant, spec);
        StorageCalls calls =
                new StorageCalls(control, memory, storage.database().isShared());
        try (Claim claim = storage.keys().claim(tenant, key)) {
            if (key != null) {
                String request = "waiting job " + List.copyOf(spec.outputs().keySet());
                Map<String, HostTensor> sent = JobBlobs.requestAsSent(spec, memory);
                Optional<SavedAnswer> first = calls.call(() -> claim.firstAnswer(request, sent, SavedAnswer.class));
                if (first.isPresent()) {
                    return first.get().toCompleted(memory);
                }
            }
            try (CheckedJob checked = prepare(tenant, spec, memory, receivedAt, calls)) {
                check.accept(checked.job());
                JobResult result = checked.job().runAndHold(control);
                try {
                    checked.stored().close();
                    return spec.store().isEmpty()
                            ? new Completed(result, List.of())
                            : calls.call(() -> store(tenant, spec, result, claim, calls));
                } finally {
                    result.held().values().forEach(DeviceTensor::release);
                }
            } catch (Problem refusal) {
                if (key == null || refusal.code() == Code.STORAGE_UNAVAILABLE) {
                    throw refusal;
                }
                return calls.call(() -> claim.answerIfOvertaken(refusal, SavedAnswer.class))
                        .toCompleted(memory);
            }
        }
    }

    /** As {@link JobRunner#prepare}, with the tenant's tensors as they are now. Its timeout has not begun. */
    public CheckedJob prepare(String tenant, JobSpec spec, HostAllocator memory, long receivedAt) {
        StorageCalls direct = new StorageCalls(PreparedJob.synchronousControl(tenant, spec), memory, false);
        return prepare(tenant, spec, memory, receivedAt, direct);
    }

    private CheckedJob prepare(String tenant, JobSpec spec, HostAllocator memory, long receivedAt, StorageCalls calls) {
        Set<String> names = Planner.storedNames(spec);
        Supplier<StoredInputs> open = () -> StoredInputs.open(storage, tenant, names, spec.callees());
        StoredInputs stored = names.isEmpty() ? open.get() : calls.call(open, StoredInputs::close);
        try {
            PreparedJob job = runner.prepare(tenant, spec, stored.tensors()::source, memory, receivedAt);
            if (!spec.store().isEmpty()) {
                calls.run(() -> StoreClauses.require(storage.tensors(), tenant, spec));
            }
            return new CheckedJob(job, stored);
        } catch (RuntimeException failure) {
            stored.close();
            throw failure;
        }
    }

    private Completed store(String tenant, JobSpec spec, JobResult result, Claim claim, StorageCalls calls) {
        try (StagedPuts staged = StoreClauses.stage(storage.tensors(), tenant, spec, result)) {
            return storage.database().write(staged.kind(), tx -> {
                List<Receipt> stored = StoreClauses.commit(tx, staged);
                if (claim.hasKey()) {
                    claim.record(tx, SavedAnswer.of(result, stored));
                }
                calls.beforeCommit();
                return new Completed(result, stored);
            });
        }
    }
}

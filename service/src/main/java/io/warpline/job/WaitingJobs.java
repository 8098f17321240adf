package io.warpline.job;

import io.warpline.executor.JobControl;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Planner;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.Receipt;
import io.warpline.store.Snapshot;
import io.warpline.store.Storage;
import io.warpline.store.Transaction;
import io.warpline.tensor.HostAllocator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Jobs that a client waits for. They read stored tensors, and leave nothing on disk but what they store. */
public final class WaitingJobs {
    /** What a job gave, and the tensors that it stored. */
    public record Done(JobResult result, List<Receipt> stored) {}

    private final JobRunner runner;
    private final Storage storage;

    public WaitingJobs(JobRunner runner, Storage storage) {
        this.runner = runner;
        this.storage = storage;
    }

    /**
     * Runs a job, unless its idempotency key shows that it has already stored: then it gives the first answer. A job
     * that stores nothing can run any number of times, so its key is passed over.
     *
     * @param check sees the job once it is planned, and may refuse it before it runs
     */
    public Done run(
            String tenant,
            JobSpec spec,
            @Nullable String idempotencyKey,
            HostAllocator memory,
            long receivedAt,
            Consumer<PreparedJob> check) {
        String key = spec.store().isEmpty() ? null : idempotencyKey;
        try (Claim claim = storage.keys().claim(tenant, key)) {
            if (key != null) {
                String request = "waiting job " + List.copyOf(spec.outputs().keySet());
                Optional<KeptAnswer> first =
                        claim.firstAnswer(request, JobBlobs.request(spec, memory), KeptAnswer.class);
                if (first.isPresent()) {
                    return first.get().toDone(memory);
                }
            }
            try (Call call = prepare(tenant, spec, memory, receivedAt)) {
                check.accept(call.job());
                return call.run((tx, done) -> {
                    if (key != null) {
                        claim.record(tx, KeptAnswer.of(done.result(), done.stored()));
                    }
                });
            } catch (Problem refusal) {
                return claim.answerIfOvertaken(refusal, KeptAnswer.class).toDone(memory);
            }
        }
    }

    /** As {@link JobRunner#prepare}, with the tenant's tensors as they are now. */
    public Call prepare(String tenant, JobSpec spec, HostAllocator memory, long receivedAt) {
        Snapshot tensors = storage.tensors().snapshot(tenant, Planner.storedNames(spec));
        try {
            PreparedJob job = runner.prepare(spec, tensors::source, memory, receivedAt);
            StoreClauses.require(storage.tensors(), tenant, spec);
            return new Call(tenant, spec, job, tensors);
        } catch (RuntimeException failure) {
            tensors.close();
            throw failure;
        }
    }

    /** A checked job. The stored tensors that it reads are kept for it until it is closed. */
    public final class Call implements AutoCloseable {
        private final String tenant;
        private final JobSpec spec;
        private final PreparedJob job;
        private final Snapshot tensors;

        private Call(String tenant, JobSpec spec, PreparedJob job, Snapshot tensors) {
            this.tenant = tenant;
            this.spec = spec;
            this.job = job;
            this.tensors = tensors;
        }

        public PreparedJob job() {
            return job;
        }

        Snapshot tensors() {
            return tensors;
        }

        public Done run() {
            return run((_, _) -> {});
        }

        /** @param onStore runs in the transaction that stores the job's values, if it has any */
        private Done run(BiConsumer<Transaction, Done> onStore) {
            JobControl control = job.waitingControl(tenant);
            JobResult result = job.run(control);
            tensors.close();
            if (spec.store().isEmpty()) {
                return new Done(result, List.of());
            }
            try (StoreClauses stores = StoreClauses.stage(storage.tensors(), tenant, spec, result)) {
                control.checkpoint();
                return storage.database().write(stores.kind(), tx -> {
                    Done done = new Done(result, stores.commit(tx));
                    onStore.accept(tx, done);
                    return done;
                });
            }
        }

        @Override
        public void close() {
            tensors.close();
        }
    }
}

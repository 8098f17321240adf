package io.warpline.job;

import com.github.f4b6a3.ulid.UlidCreator;
import io.warpline.job.webhook.Webhooks;
import io.warpline.memory.HostMemory;
import io.warpline.plan.JobSpec;
import io.warpline.plan.JobSpec.Tracking;
import io.warpline.plan.Planner;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.Storage;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Names;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a background job that is submitted, finds it a place among the open jobs, and records it. */
final class JobIntake {
    /** The form in which the answer to a submission is kept for its idempotency key. */
    record Acceptance(
            String id, int steps, long createdAt, @Nullable List<String> blockedBy) {
        static Acceptance of(String id, JobSpec spec, List<Job> needed, long now) {
            List<String> open = needed.stream()
                    .filter(job -> !job.status().isFinished())
                    .map(Job::id)
                    .sorted()
                    .toList();
            return new Acceptance(id, spec.stepCount(), now, open.isEmpty() ? null : open);
        }

        Job job(String tenant, JobSpec spec) {
            List<String> open = Objects.requireNonNullElse(blockedBy, List.of());
            return Job.accepted(tenant, id, spec.tracking(), open, steps, Instant.ofEpochMilli(createdAt));
        }
    }

    private final JobRunner runner;
    private final SynchronousJobs synchronous;
    private final HostMemory hostMemory;
    private final Storage storage;
    private final Database database;
    private final JobRecords records;
    private final JobBlobs blobs;
    private final InstantSource clock;
    private final BackgroundJobs.Sizing sizing;
    private final BlockedJobs blocked;
    private final Webhooks webhooks;

    JobIntake(Attempt.Context context, BackgroundJobs.Sizing sizing, BlockedJobs blocked, Webhooks webhooks) {
        this.runner = context.runner();
        this.synchronous = new SynchronousJobs(context.runner(), context.storage());
        this.hostMemory = context.hostMemory();
        this.storage = context.storage();
        this.database = storage.database();
        this.records = context.records();
        this.blobs = context.blobs();
        this.clock = context.clock();
        this.sizing = sizing;
        this.blocked = blocked;
        this.webhooks = webhooks;
    }

    Job submit(String tenant, JobSpec spec, HostAllocator memory, Claim claim) {
        SequencedMap<String, HostTensor> request = JobBlobs.request(spec, memory);
        String description = "job " + List.copyOf(spec.outputs().keySet());
        Map<String, HostTensor> sent = spec.callees().isEmpty() ? request : JobBlobs.requestAsSent(spec, memory);
        return claim.once(description, sent, Acceptance.class, () -> accept(tenant, spec, request, memory, claim))
                .job(tenant, spec);
    }

    JobSpec checkForDryRun(String tenant, JobSpec spec) {
        Tracking tracking = spec.tracking();
        requireWebhook(tenant, tracking);
        if (tracking.after().isEmpty()) {
            return spec;
        }
        database.read(tx -> blocked.require(tx, tenant, tracking.after()));
        return StoreClauses.withoutConditions(spec);
    }

    private void requireWebhook(String tenant, Tracking tracking) {
        if (tracking.webhook() != null) {
            webhooks.require(tenant, tracking.webhook());
        }
    }

    private Acceptance accept(
            String tenant, JobSpec spec, SequencedMap<String, HostTensor> request, HostAllocator memory, Claim claim) {
        Tracking tracking = spec.tracking();
        requireWebhook(tenant, tracking);
        Set<String> unpinned = tracking.after().isEmpty() ? Set.of() : Planner.storedNames(spec);
        try (StoredInputs stored = check(tenant, spec, unpinned, request.values(), memory)) {
            database.read(tx -> requireAdmissible(tx, tenant, tracking));
            String id = UlidCreator.getUlid(clock.millis()).toString();
            try (StagedBlob blob = blobs.stageRequest(tenant, id, request, spec.origin(), memory)) {
                return database.write(Write.ADDING, tx -> {
                    tx.lockTenant(tenant);
                    List<Job> needed = requireAdmissible(tx, tenant, tracking);
                    Acceptance acceptance = Acceptance.of(id, spec, needed, clock.millis());
                    Job job = acceptance.job(tenant, spec);
                    records.add(
                            tx,
                            job,
                            spec,
                            stored.pins(),
                            unpinned,
                            blob.makeLive(tx).path());
                    stored.pin(tx, id);
                    blocked.admit(tx, job, needed);
                    claim.record(tx, acceptance);
                    storage.quota().requireRoomForRecords(tx, tenant);
                    return acceptance;
                });
            }
        }
    }

    /**
     * Checks all that can be known of a job now, and holds what it will pin now. The jobs in its {@code after} may make or
     * change any stored tensor. So its conditions are left for its end, and if it reads one, its plan for its start.
     *
     * @param unpinned the stored tensors that it will read as they are after those jobs
     */
    private StoredInputs check(
            String tenant, JobSpec spec, Set<String> unpinned, Collection<HostTensor> request, HostAllocator memory) {
        if (storage.database().isShared()) {
            StoreClauses.requireDurable(spec);
        }
        if (!unpinned.isEmpty()) {
            unpinned.forEach(Names::require);
            runner.requireDevice(spec);
            StoreClauses.require(storage.tensors(), tenant, StoreClauses.withoutConditions(spec));
            requireHostMemory(request, 0);
            return StoredInputs.open(storage, tenant, Set.of(), spec.callees());
        }
        JobSpec known = spec.tracking().after().isEmpty() ? spec : StoreClauses.withoutConditions(spec);
        SynchronousJobs.CheckedJob checked = synchronous.prepare(tenant, known, memory, System.nanoTime());
        try {
            checked.stored().tensors().requireDurable();
            requireHostMemory(request, checked.job().resultBytes());
            return checked.stored();
        } catch (RuntimeException refusal) {
            checked.close();
            throw refusal;
        }
    }

    /** Refuses a job that the queue has no room for, or whose {@code after} names an unknown job. Gives those it names. */
    private List<Job> requireAdmissible(Transaction tx, String tenant, Tracking tracking) {
        requireRoom(tenant, records.countOpen(tx));
        return blocked.require(tx, tenant, tracking.after());
    }

    private void requireHostMemory(Collection<HostTensor> request, long resultBytes) {
        long bytes = resultBytes
                + request.stream().mapToLong(tensor -> tensor.type().bytes()).sum();
        if (bytes > hostMemory.budgetBytes()) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the job's inputs and results need %s of host memory, and the limit is %s; split it."
                            .formatted(Problem.bytes(bytes), Problem.bytes(hostMemory.budgetBytes())));
        }
    }

    private void requireRoom(String tenant, Map<String, Long> open) {
        long all = open.values().stream().mapToLong(Long::longValue).sum();
        if (all >= sizing.maxOpen()) {
            throw new Problem(
                    Code.QUEUE_FULL,
                    "%d background jobs are queued or running, which is the limit; retry when some have ended."
                            .formatted(sizing.maxOpen()));
        }
        int tenants = sizing.tenants().getAsInt();
        long reserved = sizing.reservedPerTenant(tenants);
        long own = open.getOrDefault(tenant, 0L);
        long reservedInUse = open.values().stream()
                .mapToLong(jobs -> Math.min(jobs, reserved))
                .sum();
        if (own >= reserved && all + reserved * tenants - reservedInUse >= sizing.maxOpen()) {
            throw new Problem(
                    Code.QUEUE_FULL,
                    "you have %d background jobs queued or running, and the other places are taken or kept for other tenants; retry when some have ended."
                            .formatted(own));
        }
    }
}

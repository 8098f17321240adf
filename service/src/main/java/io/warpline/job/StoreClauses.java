package io.warpline.job;

import io.warpline.plan.JobSpec;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.Retention;
import io.warpline.store.tensor.StagedPuts;
import io.warpline.store.tensor.TensorStore;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.TensorSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;

/** Carries out a job's {@code store} field: checks it early, writes its tensors, and commits them together. */
final class StoreClauses {

    private StoreClauses() {}

    /** Refuses, before any work is done for it, a job that could not store as things stand. */
    static void require(TensorStore tensors, String tenant, JobSpec spec) {
        try {
            spec.store()
                    .values()
                    .forEach(store -> tensors.require(new TensorSource.Key(tenant, store.name()), condition(store)));
        } catch (Problem problem) {
            throw problem.inField("store");
        }
    }

    /** Refuses scratch tensors to a cluster's background job, since any instance may run it and would keep them. */
    static void requireDurable(JobSpec spec) {
        if (!spec.store().values().stream().allMatch(JobSpec.Store::durable)) {
            throw Problem.invalid(
                    "store",
                    "in a cluster any instance may run a background job, so it can't store with durable=false; give a ttl, or wait for the job.");
        }
    }

    static JobSpec withoutConditions(JobSpec spec) {
        SequencedMap<String, JobSpec.Store> clauses = new LinkedHashMap<>(spec.store());
        clauses.replaceAll((_, store) -> new JobSpec.Store(store.name(), store.durable(), store.ttl(), null, null));
        return spec.withStore(clauses);
    }

    static StagedPuts stage(TensorStore tensors, String tenant, JobSpec spec, JobResult result) {
        List<StagedPuts.Put> puts = new ArrayList<>();
        spec.store()
                .forEach((value, store) -> puts.add(new StagedPuts.Put(
                        store.name(),
                        content(result, value),
                        new Retention(store.durable(), store.ttl()),
                        condition(store))));
        return StagedPuts.stage(tensors, tenant, puts);
    }

    private static Content content(JobResult result, String value) {
        DeviceTensor held = result.held().get(value);
        return held != null
                ? Content.of(held)
                : Content.of(Objects.requireNonNull(result.toStore().get(value)));
    }

    private static Precondition condition(JobSpec.Store store) {
        return new Precondition(store.ifMatch(), store.ifNoneMatch());
    }

    static List<Receipt> commit(Transaction tx, StagedPuts staged) {
        return Problem.blaming("store", () -> staged.commit(tx));
    }
}

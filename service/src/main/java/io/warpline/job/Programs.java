package io.warpline.job;

import io.warpline.executor.JobControl;
import io.warpline.format.value.Value;
import io.warpline.op.Op;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.Fields;
import io.warpline.plan.Program;
import io.warpline.plan.ProgramFinder;
import io.warpline.plan.Step;
import io.warpline.problem.Problem;
import io.warpline.store.Storage;
import io.warpline.store.program.ProgramStore;
import io.warpline.store.program.Signature;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.Names;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Finds saved programs for the jobs that call them, and checks new ones. */
public final class Programs {
    private final JobRunner runner;
    private final Storage storage;
    private final ProgramStore store;

    /** The names that programs had before ops did. No more can arise, so a call of any other op needs no query. */
    private final Set<String> sharedWithOps;

    public Programs(JobRunner runner, Storage storage) {
        this.runner = runner;
        this.storage = storage;
        this.store = storage.programs();
        this.sharedWithOps =
                store.namesInUse(Catalogue.ops().stream().map(Op::name).toList());
    }

    /**
     * Finds a tenant's programs for one request.
     *
     * @param fields the request's, whose {@code timeout} also bounds each wait for a cluster's storage
     */
    public ProgramFinder finder(String tenant, Map<String, Value> fields, HostAllocator memory) {
        ProgramFinder finder = store.finder(tenant, memory);
        if (!storage.database().isShared()) {
            return finder;
        }
        Duration timeout = new Fields(fields).takeSeconds("timeout").orElse(PreparedJob.SYNCHRONOUS_TIMEOUT);
        StorageCalls calls = new StorageCalls(new JobControl(timeout), memory, true);
        return (name, version) -> calls.call(() -> finder.find(name, version));
    }

    /** The program that a request's path names, as by {@link #finder}. */
    public Program require(
            String tenant, String name, OptionalLong version, Map<String, Value> fields, HostAllocator memory) {
        return finder(tenant, fields, memory)
                .find(name, version)
                .orElseThrow(() -> store.notFound(tenant, name, version));
    }

    /** The op of this name, unless the tenant has a program that had the name first. */
    public Optional<Op> opNamed(String tenant, String name) {
        boolean yields = sharedWithOps.contains(name)
                && store.find(tenant, name, OptionalLong.empty()).isPresent();
        return yields ? Optional.empty() : Catalogue.find(name);
    }

    /** Refuses a name that a new version of a program can't be saved under. */
    public void requireName(String tenant, String name) {
        Problem.blaming("name", () -> Names.require(name));
        if (opNamed(tenant, name).isPresent() || name.equals(Step.LoopStep.OP)) {
            throw Problem.invalid(
                    "name",
                    "%s is an op, whose name a program can't take; use another.".formatted(Problem.quote(name)));
        }
    }

    /** Refuses a program that could not run with the tenant's tensors as they are now. */
    public Signature check(String tenant, Program program, HostAllocator memory) {
        try (StoredInputs stored = StoredInputs.open(storage, tenant, program.storedNames(), program.callees())) {
            return Signature.of(program, runner.check(tenant, program, stored.tensors()::source, memory));
        }
    }
}

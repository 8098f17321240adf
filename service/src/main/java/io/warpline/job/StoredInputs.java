package io.warpline.job;

import io.warpline.plan.Program;
import io.warpline.store.Storage;
import io.warpline.store.db.Transaction;
import io.warpline.store.program.ProgramSnapshot;
import io.warpline.store.tensor.Snapshot;
import java.util.Set;

/** All that a job reads from the store: tensors, and the programs that it calls. They stay readable until it is closed. */
public record StoredInputs(Snapshot tensors, ProgramSnapshot programs) implements AutoCloseable {
    /** Holds the tensors of these names, and these programs with all that they call. */
    static StoredInputs open(Storage storage, String tenant, Set<String> names, Set<Program> callees) {
        Snapshot tensors = storage.tensors().snapshot(tenant, names);
        return new StoredInputs(tensors, storage.programs().snapshot(tenant, callees));
    }

    /** Keeps these versions for a background job, across restarts. */
    void pin(Transaction tx, String job) {
        tensors.pin(tx, job);
        programs.pin(tx, job);
    }

    /** How many rows {@link #pin} adds. */
    int pins() {
        return tensors.size() + programs.size();
    }

    @Override
    public void close() {
        tensors.close();
        programs.close();
    }
}

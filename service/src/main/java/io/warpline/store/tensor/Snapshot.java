package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import java.util.Map;
import java.util.Optional;

/** Some of a tenant's tensors as they were at one moment. They stay readable until it is closed. */
public final class Snapshot implements AutoCloseable {
    /** The snapshot of a job that reads no stored tensor. */
    static final Snapshot EMPTY = new Snapshot(Map.of(), Map.of(), () -> {});

    private final Map<String, StoredTensor> tensors;
    private final Map<String, TensorInfo> infos;
    private final Map<String, ScratchTensor> scratch;
    private final Runnable release;

    Snapshot(Map<String, StoredTensor> tensors, Map<String, TensorInfo> infos, Runnable release) {
        this(tensors, infos, Map.of(), release);
    }

    private Snapshot(
            Map<String, StoredTensor> tensors,
            Map<String, TensorInfo> infos,
            Map<String, ScratchTensor> scratch,
            Runnable release) {
        this.scratch = scratch;
        this.tensors = tensors;
        this.infos = infos;
        this.release = release;
    }

    /** These durable tensors together with some scratch ones. Closing it closes both. */
    Snapshot and(ScratchTable.View view) {
        return new Snapshot(tensors, infos, view.tensors(), () -> {
            view.close();
            release.run();
        });
    }

    /** A durable tensor. */
    public Optional<StoredTensor> find(String name) {
        return Optional.ofNullable(tensors.get(name));
    }

    Optional<ScratchTensor> findScratch(String name) {
        return Optional.ofNullable(scratch.get(name));
    }

    /** A tensor of either kind, in the form that the planner asks for. */
    public Optional<TensorSource> source(String name) {
        return Optional.ofNullable(scratch.containsKey(name) ? scratch.get(name) : tensors.get(name));
    }

    /** A tensor's record. Pins keep none, so a snapshot that was opened from them has none. */
    public Optional<TensorInfo> info(String name) {
        return findScratch(name).map(ScratchTensor::info).or(() -> Optional.ofNullable(infos.get(name)));
    }

    /** The rows from {@code start} up to {@code stop} of one of its tensors, which has them. */
    public HostTensor readRows(String name, long start, long stop, HostAllocator allocator) {
        return findScratch(name)
                .map(tensor -> tensor.readRows(start, stop, allocator))
                .orElseGet(() -> find(name).orElseThrow().readRows(start, stop, allocator));
    }

    public int size() {
        return tensors.size() + scratch.size();
    }

    /** Refuses scratch tensors, which a job that outlasts the process cannot count on. */
    public void requireDurable() {
        for (String name : scratch.keySet()) {
            throw new Problem(
                    Code.INVALID_ARGUMENT,
                    ("the tensor %s was stored with durable=false, so a background job cannot read it; store it"
                                    + " durably, or wait for the job.")
                            .formatted(Problem.quote(name)));
        }
    }

    /** Keeps these versions for a job, across restarts, until {@link TensorStore#unpin}. */
    public void pin(Transaction tx, String job) {
        tensors.values().forEach(tensor -> tensor.pin(tx, job));
    }

    @Override
    public void close() {
        release.run();
    }
}

package io.warpline.store.tensor;

import static java.util.stream.Collectors.toSet;

import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.util.ArrayList;
import java.util.List;

/** Several tensors that are written, and ready to be committed together. Closing discards any that were not. */
public final class StagedPuts implements AutoCloseable {
    /** The put of one of them. */
    public record Put(String name, Content content, Retention retention, Precondition condition) {}

    private final List<TensorStore.Staged> staged = new ArrayList<>();

    private StagedPuts() {}

    /** In the quota, each may count on the room of all the tensors that they replace. */
    public static StagedPuts stage(TensorStore tensors, String tenant, List<Put> puts) {
        Blobs.Admission admission =
                tensors.replacing(tenant, puts.stream().map(Put::name).collect(toSet()));
        StagedPuts all = new StagedPuts();
        try {
            for (Put put : puts) {
                all.staged.add(tensors.stagePut(
                        new TensorSource.Key(tenant, put.name), put.content, put.retention, put.condition, admission));
            }
            return all;
        } catch (RuntimeException | Error failure) {
            all.close();
            throw failure;
        }
    }

    /** The kind of transaction that they need. */
    public Write kind() {
        return staged.stream().anyMatch(write -> write.kind() == Write.ADDING) ? Write.ADDING : Write.SCRATCH;
    }

    public List<Receipt> commit(Transaction tx) {
        return staged.stream().map(write -> write.commit(tx).receipt()).toList();
    }

    @Override
    public void close() {
        staged.forEach(TensorStore.Staged::close);
    }
}

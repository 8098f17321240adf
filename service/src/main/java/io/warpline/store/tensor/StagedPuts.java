package io.warpline.store.tensor;

import static java.util.stream.Collectors.toSet;

import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.Names;
import io.warpline.tensor.TensorSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Several tensors that are written, and ready to be committed together. Closing discards any that were not. */
public final class StagedPuts implements AutoCloseable {
    /** The put of one of them. */
    public record Put(String name, Content content, Retention retention, Precondition condition) {}

    private final List<TensorStore.Staged> staged = new ArrayList<>();

    private final TensorStore tensors;
    private final String tenant;
    private final Set<String> names;

    private StagedPuts(TensorStore tensors, String tenant, Set<String> names) {
        this.tensors = tensors;
        this.tenant = tenant;
        this.names = names;
    }

    /** In the quota, each may count on the room of all the tensors that they replace. */
    public static StagedPuts stage(TensorStore tensors, String tenant, List<Put> puts) {
        StagedPuts all =
                new StagedPuts(tensors, tenant, puts.stream().map(Put::name).collect(toSet()));
        all.names.forEach(Names::require);
        List<Content> scratch = puts.stream()
                .filter(put -> !put.retention.durable())
                .map(Put::content)
                .toList();
        Blobs.Admission admission =
                scratch.size() == puts.size() ? Blobs.Admission.ALWAYS : tensors.replacing(tenant, all.names);
        Runnable uncount =
                scratch.isEmpty() ? () -> {} : tensors.scratchWrites().admit(tenant, scratch, all.names);
        try {
            for (Put put : puts) {
                TensorSource.Key key = new TensorSource.Key(tenant, put.name);
                all.staged.add(
                        put.retention.durable()
                                ? tensors.stageDurable(key, put.content, put.retention, put.condition, admission)
                                : tensors.scratchWrites().put(key, put.content, put.retention, put.condition, uncount));
            }
            return all;
        } catch (RuntimeException | Error failure) {
            uncount.run();
            all.close();
            throw failure;
        }
    }

    /** The kind of transaction that they need. */
    public Write kind() {
        return staged.stream().anyMatch(write -> write.kind() == Write.ADDING) ? Write.ADDING : Write.MEMORY;
    }

    public List<Receipt> commit(Transaction tx) {
        if (!names.isEmpty()) {
            tensors.reserve(tx, tenant, names);
        }
        return staged.stream().map(write -> write.commit(tx).receipt()).toList();
    }

    @Override
    public void close() {
        staged.forEach(TensorStore.Staged::close);
    }
}

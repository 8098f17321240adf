package io.warpline.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.blob.Content;
import io.warpline.store.tensor.ColumnNames;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.Retention;
import io.warpline.store.tensor.StagedPuts;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Function;

/** A client's request to store several tensors, all or none. One precondition applies to each. */
public record CheckpointWrite(Storage storage, String tenant, Precondition condition, Claim claim) {
    /** The versions that the request made. It is saved under the idempotency key. */
    record Answer(List<Receipt> tensors) {}

    /**
     * Stores each tensor under its key in the map.
     *
     * @param columnNames gives those of each tensor, by its key
     */
    public List<Receipt> put(
            SequencedMap<String, HostTensor> tensors, Function<String, List<String>> columnNames, Retention retention) {
        String request = "checkpoint %s %s".formatted(retention.durable(), retention.ttl())
                + tensors.keySet().stream()
                        .map(columnNames)
                        .map(ColumnNames::inRequest)
                        .collect(joining());
        return claim.once(request, tensors, Answer.class, () -> write(tensors, columnNames, retention))
                .tensors();
    }

    private Answer write(
            SequencedMap<String, HostTensor> tensors, Function<String, List<String>> columnNames, Retention retention) {
        tensors.keySet().forEach(name -> storage.tensors().require(new TensorSource.Key(tenant, name), condition));
        List<StagedPuts.Put> puts = tensors.keySet().stream()
                .map(name -> new StagedPuts.Put(
                        name,
                        Content.of(requireNonNull(tensors.get(name))).withColumnNames(columnNames.apply(name)),
                        retention,
                        condition))
                .toList();
        try (StagedPuts staged = StagedPuts.stage(storage.tensors(), tenant, puts)) {
            return storage.database().write(staged.kind(), tx -> {
                Answer answer = new Answer(staged.commit(tx));
                claim.record(tx, answer);
                return answer;
            });
        }
    }
}

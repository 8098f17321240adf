package io.warpline.store;

import io.warpline.format.json.JsonDocuments;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.blob.Content;
import io.warpline.store.tensor.ColumnNames;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.RowUpdate;
import io.warpline.store.tensor.TensorInfo;
import io.warpline.store.tensor.TensorStore.Staged;
import io.warpline.store.tensor.TensorStore.Written;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A client's request to append or replace rows. It types bare JSON values, and answers a retry as before. */
public record RowWrites(
        Storage storage, TensorSource.Key key, Precondition condition, Claim claim, HostAllocator memory) {
    /** The version that a write made, and the first row that it added. It is kept for the idempotency key. */
    public record Answer(Receipt tensor, long start) {}

    /** If the rows came as a table with {@code columnNames}, those must be the tensor's own, if it has any. */
    public Answer append(Operand rows, List<String> columnNames) {
        return once(
                "append",
                columnNames,
                Map.of("values", rows),
                seen -> storage.tensors()
                        .stageAppend(seen, Content.of(typed(rows, seen.type().dtype())), condition));
    }

    public Answer update(Operand indices, Operand values, List<String> columnNames) {
        if (isMask(indices)) { // Converted to integers, it would replace the rows 0 and 1.
            throw new Problem(
                            Code.INVALID_DTYPE,
                            "indices is a mask of true and false; send the positions where it is true, as np.flatnonzero gives them.")
                    .inField("indices");
        }
        return once("update", columnNames, Map.of("indices", indices, "values", values), seen -> {
            HostTensor rows = Problem.blaming("indices", () -> typed(indices, DType.INT64));
            HostTensor replacements =
                    Problem.blaming("values", () -> typed(values, seen.type().dtype()));
            memory.useHeap(RowUpdate.heapBytesFor(rows));
            return storage.tensors().stageUpdate(seen, rows, replacements, condition);
        });
    }

    private static boolean isMask(Operand indices) {
        return indices instanceof BareValues bare
                ? bare.isBool()
                : indices instanceof HostTensor tensor && tensor.dtype() == DType.BOOL;
    }

    private Answer once(
            String verb, List<String> columnNames, Map<String, Operand> operands, Function<TensorInfo, Staged> stage) {
        Map<String, HostTensor> sent = claim.hasKey() ? asSent(operands) : Map.of();
        return claim.once(
                verb + " " + key.name() + ColumnNames.inRequest(columnNames),
                sent,
                Answer.class,
                () -> write(stage, columnNames));
    }

    private Answer write(Function<TensorInfo, Staged> stage, List<String> columnNames) {
        storage.tensors().require(key, condition);
        try (Staged write = stage.apply(storage.tensors().info(key))) {
            return storage.database().write(write.kind(), tx -> {
                Written written = write.commit(tx);
                ColumnNames.requireSame(written.columnNames(), columnNames, key.name());
                Answer answer = new Answer(written.receipt(), written.start());
                claim.record(tx, answer);
                return answer;
            });
        }
    }

    /** Bare values count as their text, since the tensor that would give them a type may have gone. */
    private Map<String, HostTensor> asSent(Map<String, Operand> operands) {
        Map<String, HostTensor> sent = new HashMap<>();
        operands.forEach((name, operand) -> {
            if (operand instanceof BareValues bare) {
                MemorySegment text = JsonDocuments.write(json -> JsonDocuments.writeBare(bare, json), memory);
                sent.put(name + ".json", new HostTensor(new TensorType(DType.UINT8, Shape.of(text.byteSize())), text));
            } else if (operand instanceof HostTensor tensor) {
                sent.put(name, tensor);
            }
        });
        return sent;
    }

    private HostTensor typed(Operand operand, DType type) {
        return switch (operand) {
            case HostTensor tensor -> tensor;
            case BareValues bare
            when bare.isBool() && type != DType.BOOL ->
                throw new Problem(Code.INVALID_DTYPE, "found true and false; give numbers, which become " + type + ".");
            case BareValues bare -> bare.toTensor(type, memory);
            case Operand.Named(String name) ->
                throw new Problem(Code.INVALID_ARGUMENT, "found the name " + Problem.quote(name) + "; give values.");
        };
    }
}

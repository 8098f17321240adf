package io.warpline.executor.batch;

import io.warpline.plan.Step.CallStep;
import io.warpline.plan.TensorPattern;
import io.warpline.plan.TensorPattern.Free;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;

/**
 * A call's arguments, parted into those that a batch joins and those that its members must have in common.
 *
 * @param withRows by their parameters' names
 * @param common the others, each a tensor or the name of a stored one
 * @param extents the sizes of the free extents, but for the one that counts the rows
 */
record CallArguments(
        long rows, Map<String, HostTensor> withRows, SequencedMap<String, Operand> common, Map<String, Long> extents) {
    /** Common arguments are compared byte by byte, so they must be small. */
    private static final long MAX_COMMON_BYTES = 4096;

    /** Empty if an argument is too large, or has its rows in a stored tensor. The planner has checked them all. */
    static Optional<CallArguments> of(Batcher.Job job, CallStep call, Free rowExtent) {
        Map<String, HostTensor> withRows = new HashMap<>();
        SequencedMap<String, Operand> common = new TreeMap<>();
        Map<String, Long> extents = new HashMap<>();
        if (call.arguments().keySet().stream().anyMatch(call.program()::isOptional)) {
            return Optional.empty();
        }
        for (var parameter : call.program().requiredParameters().entrySet()) {
            TensorPattern pattern = parameter.getValue();
            boolean hasRows = pattern.shape().contains(rowExtent);
            long mostBytes = hasRows ? Batchable.MAX_BYTES : MAX_COMMON_BYTES;
            Operand argument = Objects.requireNonNull(call.arguments().get(parameter.getKey()));
            if (argument instanceof Operand.Named(String name)) {
                argument = job.spec().inputs().getOrDefault(name, argument);
            }
            Shape shape = shape(argument, job);
            if (argument instanceof Operand.Named
                    ? hasRows
                    : new TensorType(pattern.dtype(), shape).bytes() > mostBytes) {
                return Optional.empty();
            }
            if (argument instanceof BareValues bare) {
                argument = bare.toTensor(pattern.dtype(), job.memory());
            }
            if (hasRows) {
                withRows.put(parameter.getKey(), (HostTensor) argument);
            } else {
                common.put(parameter.getKey(), argument);
            }
            addExtents(pattern, shape, extents);
        }
        long rows = Objects.requireNonNull(extents.remove(rowExtent.name()));
        return Optional.of(new CallArguments(rows, withRows, common, extents));
    }

    private static Shape shape(Operand argument, Batcher.Job job) {
        return switch (argument) {
            case HostTensor tensor -> tensor.shape();
            case BareValues bare -> bare.shape();
            case Operand.Named(String name) ->
                job.storedTensors().apply(name).orElseThrow().type().shape();
        };
    }

    private static void addExtents(TensorPattern pattern, Shape shape, Map<String, Long> extents) {
        for (int axis = 0; axis < shape.rank(); axis++) {
            if (pattern.shape().get(axis) instanceof Free(String name)) {
                extents.put(name, shape.extent(axis));
            }
        }
    }

    /** The size of the arguments that have rows. */
    long bytes() {
        return withRows.values().stream().mapToLong(it -> it.type().bytes()).sum();
    }

    /** The common arguments, in a form that compares by value. */
    List<Object> commonValues() {
        return common.values().stream()
                .<Object>map(it -> it instanceof HostTensor tensor
                        ? ByteBuffer.wrap(tensor.data().toArray(ValueLayout.JAVA_BYTE))
                        : it)
                .toList();
    }
}

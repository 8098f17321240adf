package io.warpline.executor.batch;

import io.warpline.op.catalogue.launch.TenantCompiler;
import io.warpline.plan.Invocation;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Step.CallStep;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;

/** Several calls of a program as one, whose arguments have the rows of them all. */
final class MergedCall implements Batchable.Merged {
    private final List<BatchableCall> members;
    /** Where each member's rows begin. */
    private final long[] firstRows;
    /** With the padding. */
    private final long rows;

    private final Invocation invocation;

    MergedCall(List<BatchableCall> members, HostAllocator memory) {
        this.members = members;
        firstRows = new long[members.size()];
        long end = 0;
        for (int member = 0; member < members.size(); member++) {
            firstRows[member] = end;
            end += members.get(member).arguments().rows();
        }
        rows = padded(end);
        BatchableCall first = members.getFirst();
        invocation = first.plans()
                .invocation(
                        first.job().tenant(),
                        job(first, memory),
                        first.job().storedTensors(),
                        memory,
                        TenantCompiler.NONE);
    }

    /** Rounds up to 2, 3, 4, 6, 8, 12 and so on. Each size has a plan and recordings of its own, and this keeps them few. */
    private static long padded(long rows) {
        long unit = Math.max(Long.highestOneBit(rows) / 2, 1);
        return Math.ceilDiv(rows, unit) * unit;
    }

    private JobSpec job(BatchableCall first, HostAllocator memory) {
        SequencedMap<String, Operand> arguments =
                new LinkedHashMap<>(first.arguments().common());
        arguments.replaceAll((_, common) -> common instanceof HostTensor tensor ? copy(tensor, memory) : common);
        first.arguments().withRows().keySet().forEach(name -> arguments.put(name, join(name, memory)));
        SequencedMap<String, String> outputs = new LinkedHashMap<>();
        first.key().results().forEach(name -> outputs.put(name, name));
        return new JobSpec(
                Map.of(),
                List.of(new CallStep(first.key().step(), first.key().program(), arguments, false)),
                outputs,
                new LinkedHashMap<>(),
                first.job().spec().options(),
                first.job().spec().origin());
    }

    /** The padding repeats the first row, since zeros might be bad data for the program. */
    private HostTensor join(String parameter, HostAllocator memory) {
        HostTensor first = argument(members.getFirst(), parameter);
        HostTensor joined =
                HostTensor.allocate(new TensorType(first.dtype(), first.shape().with(0, rows)), memory);
        MemorySegment to = joined.data();
        long filled = 0;
        for (BatchableCall member : members) {
            MemorySegment from = argument(member, parameter).data();
            MemorySegment.copy(from, 0, to, filled, from.byteSize());
            filled += from.byteSize();
        }
        for (long rowBytes = to.byteSize() / rows; filled < to.byteSize(); filled += rowBytes) {
            MemorySegment.copy(to, 0, to, filled, rowBytes);
        }
        return joined;
    }

    private static HostTensor argument(BatchableCall call, String parameter) {
        return Objects.requireNonNull(call.arguments().withRows().get(parameter));
    }

    private static HostTensor copy(HostTensor tensor, HostAllocator memory) {
        HostTensor copy = HostTensor.allocate(tensor.type(), memory);
        copy.data().copyFrom(tensor.data());
        return copy;
    }

    @Override
    public Invocation invocation() {
        return invocation;
    }

    @Override
    public void split(Map<String, HostTensor> results, int member, Map<String, HostTensor> into) {
        into.forEach((name, own) -> {
            MemorySegment all = Objects.requireNonNull(results.get(name)).data();
            boolean hasRows = members.get(member).rowResults().contains(name);
            long offset = hasRows ? firstRows[member] * (all.byteSize() / rows) : 0;
            MemorySegment.copy(all, offset, own.data(), 0, own.data().byteSize());
        });
    }
}

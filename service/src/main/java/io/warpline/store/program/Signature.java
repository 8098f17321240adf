package io.warpline.store.program;

import io.warpline.plan.Program;
import io.warpline.plan.TensorPattern;
import io.warpline.plan.analysis.ProgramCheck;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a version of a program takes and gives, as the check found when it was put. It is saved as JSON, so it holds only
 * plain values.
 *
 * @param whyNotBatched null if calls can share a pass
 * @param calls the versions that its steps call
 */
public record Signature(
        List<Tensor> parameters,
        List<Tensor> outputs,
        @Nullable String whyNotBatched,
        List<Callee> calls) {
    /** A parameter or an output. Its shape has numbers, and the names of free extents. */
    public record Tensor(String name, String dtype, List<Object> shape) {}

    public record Callee(String name, long version) {}

    public static Signature of(Program program, ProgramCheck.Result checked) {
        return new Signature(
                tensors(program.parameters()),
                tensors(checked.outputs()),
                checked.whyNotBatched().orElse(null),
                program.callees().stream()
                        .map(callee -> new Callee(callee.name(), callee.version()))
                        .distinct()
                        .sorted(Comparator.comparing(Callee::name).thenComparingLong(Callee::version))
                        .toList());
    }

    private static List<Tensor> tensors(Map<String, TensorPattern> patterns) {
        return patterns.entrySet().stream()
                .map(named -> new Tensor(
                        named.getKey(),
                        named.getValue().dtype().toString(),
                        named.getValue().shape().stream().map(Signature::plain).toList()))
                .toList();
    }

    private static Object plain(TensorPattern.Extent extent) {
        return switch (extent) {
            case TensorPattern.Fixed(long size) -> size;
            case TensorPattern.Free(String name) -> name;
        };
    }
}

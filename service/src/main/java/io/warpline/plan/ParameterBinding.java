package io.warpline.plan;

import io.warpline.plan.Step.CallStep;
import io.warpline.plan.TensorPattern.Fixed;
import io.warpline.plan.TensorPattern.Free;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.Operand;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.TensorType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Collectors;

/** Checks the arguments of one call against a program's parameters. The first that has a free extent settles its size. */
final class ParameterBinding {
    private record Settled(long size, String parameter) {}

    private final Map<String, Settled> extents = new HashMap<>();

    /** The same call, with its bare numbers as tensors of their parameters' types. True and false stay bools. */
    static CallStep withTypedArguments(CallStep call, Warnings warnings, HostAllocator memory) {
        SequencedMap<String, Operand> arguments = new LinkedHashMap<>(call.arguments());
        call.program().parameters().forEach((name, wanted) -> {
            if (arguments.get(name) instanceof BareValues bare) {
                DType type = bare.isBool() ? DType.BOOL : wanted.dtype();
                Optional<Problem> overflow = type.isInexact() ? bare.overflow(type, Saturation.NONE) : Optional.empty();
                overflow.ifPresent(
                        problem -> warnings.report(problem.inField(name), it -> it.inStep(call.id(), call.label())));
                Saturation saturation = type.isInexact() ? Saturation.BOTH : Saturation.NONE;
                arguments.put(name, Problem.blaming(name, () -> bare.toTensor(type, saturation, memory)));
            }
        });
        return new CallStep(call.id(), call.program(), arguments, call.namesVersion());
    }

    /** The size of each free extent that has been settled. */
    Map<String, Long> sizes() {
        return extents.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, it -> it.getValue().size));
    }

    void require(String parameter, TensorPattern wanted, TensorType got) {
        if (got.dtype() != wanted.dtype()) {
            throw mismatch(Code.INVALID_DTYPE, parameter, wanted, got, "; convert it, or send bare numbers.");
        }
        if (got.shape().rank() != wanted.shape().size()) {
            throw mismatch(Code.SHAPE_MISMATCH, parameter, wanted, got, ".");
        }
        for (int axis = 0; axis < got.shape().rank(); axis++) {
            long size = got.shape().extent(axis);
            switch (wanted.shape().get(axis)) {
                case Fixed fixed -> {
                    if (size != fixed.size()) {
                        throw mismatch(Code.SHAPE_MISMATCH, parameter, wanted, got, ".");
                    }
                }
                case Free(String name) -> {
                    Settled settled = extents.computeIfAbsent(name, _ -> new Settled(size, parameter));
                    if (size != settled.size) {
                        String cause = ", where %s is %d, as in %s.".formatted(name, settled.size, settled.parameter);
                        throw mismatch(Code.SHAPE_MISMATCH, parameter, wanted, got, cause);
                    }
                }
            }
        }
    }

    private static Problem mismatch(Code code, String parameter, TensorPattern wanted, TensorType got, String ending) {
        return new Problem(code, "%s is %s, and the program wants %s%s".formatted(parameter, got, wanted, ending))
                .inField(parameter);
    }
}

package io.warpline.plan;

import io.warpline.format.value.Value;
import io.warpline.op.Arguments;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.primitive.Hints;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the fields of one op call against its entry in the catalogue. */
final class StepReader {
    static final int MAX_LISTED_OPERANDS = 1024;
    private static final int MAX_BLOCK = 1024;

    private StepReader() {}

    /**
     * Takes all that is left of {@code fields}.
     *
     * @param attachedNames the inputs beside the job, whose names need not follow the usual rule
     */
    static Step.OpStep read(String id, Op op, Fields fields, Set<String> attachedNames, Warnings warnings) {
        try {
            Map<String, List<Operand>> operands = new LinkedHashMap<>();
            for (OperandField field : op.operands()) {
                Consumer<Problem> onOverflow = problem ->
                        warnings.report(problem, it -> it.inField(field.name()).inStep(id, op.name()));
                fields.take(field.name())
                        .ifPresent(value -> operands.put(
                                field.name(),
                                Problem.blaming(field.name(), () -> read(field, value, attachedNames, onOverflow))));
            }
            Map<String, Object> options = new LinkedHashMap<>();
            for (Option<?> option : op.options()) {
                fields.take(option.name()).ifPresent(value -> options.put(option.name(), option.read(value)));
            }
            Hints hints = new Hints(kernel(fields), block(fields));
            // A misspelled field is the likelier fault, so it is named before the field that it leaves missing.
            fields.requireNoOthers();
            op.operands().stream().filter(OperandField::required).forEach(it -> require(operands, it.name()));
            op.options().stream().filter(Option::required).forEach(it -> require(options, it.name()));
            return new Step.OpStep(id, op, new Arguments(operands, options), hints);
        } catch (Problem problem) {
            throw problem.inStep(id, op.name());
        }
    }

    private static List<Operand> read(
            OperandField field, Value value, Set<String> attachedNames, Consumer<Problem> onOverflow) {
        List<Value> items = field.list() ? value.items() : List.of(value);
        if (items.isEmpty()) {
            throw Fields.invalid(field.name(), field.name() + " is empty; list at least one operand.");
        }
        if (items.size() > MAX_LISTED_OPERANDS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "%s lists %d operands, and the limit is %d; use several steps."
                            .formatted(field.name(), items.size(), MAX_LISTED_OPERANDS));
        }
        return items.stream()
                .map(item -> operand(item, attachedNames, onOverflow))
                .toList();
    }

    static Operand operand(Value value, Set<String> attachedNames, Consumer<Problem> onOverflow) {
        return value.isText() && attachedNames.contains(value.text())
                ? new Operand.Named(value.text())
                : value.operand(onOverflow);
    }

    private static void require(Map<String, ?> given, String name) {
        if (!given.containsKey(name)) {
            throw Fields.invalid(name, name + " is missing; add it.");
        }
    }

    private static @Nullable String kernel(Fields fields) {
        return fields.take("kernel", OptionType.TEXT)
                .filter(name -> !name.equals("auto"))
                .orElse(null);
    }

    private static @Nullable Integer block(Fields fields) {
        return fields.take("block", OptionType.INTEGER)
                .map(threads -> {
                    if (threads < 1 || threads > MAX_BLOCK) {
                        throw Fields.invalid(
                                "block", "block is %d; use 1 to %d threads.".formatted(threads, MAX_BLOCK));
                    }
                    return threads.intValue();
                })
                .orElse(null);
    }
}

package io.warpline.client;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The steps of a job or of a loop's body, as they stand in the job's document. */
final class StepList {
    /** The options that take a list of numbers. An array in any other field is an operand. */
    private static final Set<String> LIST_OPTIONS = Set.of(
            "allow",
            "axes",
            "axis",
            "block",
            "cluster",
            "dilation",
            "grid",
            "outputPadding",
            "padding",
            "q",
            "shape",
            "start",
            "step",
            "stop",
            "stride",
            "threads",
            "window");

    /** The fields that take a list of operands. */
    private static final Set<String> OPERAND_LISTS = Set.of("arguments", "arrays");

    private final Inputs inputs;
    private final List<Map<String, Object>> steps = new ArrayList<>();
    private final Set<String> ids = new HashSet<>();
    /** The names of the {@link StoredTensor}s that these steps read, in loops too. */
    private final Set<String> storedOperands = new HashSet<>();

    StepList(Inputs inputs) {
        this.inputs = inputs;
    }

    void addOp(String id, String op, Map<String, ?> fields) {
        Map<String, Object> step = new LinkedHashMap<>();
        fields.forEach((name, value) -> step.put(name, field(name, value)));
        step.put("op", op);
        add(id, step);
    }

    void addCall(String id, Program program, Map<String, ?> arguments) {
        Map<String, Object> step = new LinkedHashMap<>(Map.of("program", program.name()));
        program.version().ifPresent(version -> step.put("version", version));
        Map<String, Object> given = new LinkedHashMap<>();
        arguments.forEach((name, value) -> given.put(name, operand(value)));
        step.put("inputs", given);
        add(id, step);
    }

    void addLoop(String id, long maxIterations, Consumer<Loop> writer) {
        StepList body = new StepList(inputs);
        Loop loop = new Loop(this, body, maxIterations);
        writer.accept(loop);
        Map<String, Object> step = loop.document();
        body.storedOperands.forEach(this::readStored);
        add(id, step);
    }

    private void add(String id, Map<String, Object> step) {
        step.put("id", id);
        steps.add(step);
        ids.add(id);
    }

    private @Nullable Object field(String name, @Nullable Object value) {
        if (LIST_OPTIONS.contains(name)) {
            List<?> numbers = JavaArrays.items(value);
            return numbers == null ? value : numbers;
        }
        List<?> operands = OPERAND_LISTS.contains(name) ? JavaArrays.items(value) : null;
        return operands == null
                ? operand(value)
                : operands.stream().map(this::listed).toList();
    }

    /** An item of a list of operands. A launch's output may hold an operand too, as what it starts from. */
    private @Nullable Object listed(@Nullable Object item) {
        if (item instanceof Map<?, ?> output && output.containsKey("from")) {
            Map<Object, @Nullable Object> written = new LinkedHashMap<>(output);
            written.put("from", operand(output.get("from")));
            return written;
        }
        return operand(item);
    }

    /** A value as it stands in the job's document, where a tensor is the name of an input. */
    @Nullable
    Object operand(@Nullable Object value) {
        if (value instanceof Tensor tensor) {
            return inputs.nameOf(tensor);
        }
        if (value instanceof StoredTensor tensor) {
            readStored(tensor.name());
            return tensor.name();
        }
        if (value != null && JavaArrays.isTyped(value)) {
            return inputs.nameOf(Tensor.ofArray(value));
        }
        return value instanceof DType ? value.toString() : value;
    }

    private void readStored(String name) {
        if (ids.contains(name.split("\\.", 2)[0])) {
            throw hidden(name);
        }
        storedOperands.add(name);
    }

    /**
     * The finished steps.
     *
     * @param visible the names that all of them see, such as inputs or carried values
     */
    List<Map<String, Object>> document(Set<String> visible) {
        for (String name : storedOperands) {
            if (visible.contains(name)) {
                throw hidden(name);
            }
        }
        return steps;
    }

    /** The service looks a name up in the job first, and would read that value instead. */
    private static IllegalArgumentException hidden(String name) {
        return new IllegalArgumentException("a name in the job hides the stored tensor " + name + "; rename it");
    }
}

package io.warpline.op;

import io.warpline.tensor.Operand;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tracks which of a job's values may hold a search's padding: the index -1, which stands for no row. {@code take} would
 * read that as the last row, so it refuses it in these values.
 */
public final class Padding {
    /** For each op whose first output is made of its operands' own elements, those operands. */
    private static final Map<String, List<String>> PASSED_ON = Map.ofEntries(
            Map.entry("reshape", List.of("x")),
            Map.entry("transpose", List.of("x")),
            Map.entry("slice", List.of("x")),
            Map.entry("take", List.of("x")),
            Map.entry("concat", List.of("arrays")),
            Map.entry("full", List.of("value")),
            Map.entry("astype", List.of("x")),
            Map.entry("floor", List.of("x")),
            Map.entry("round", List.of("x")),
            Map.entry("where", List.of("a", "b")),
            Map.entry("minimum", List.of("a", "b")),
            Map.entry("maximum", List.of("a", "b")),
            Map.entry("clip", List.of("x")),
            Map.entry("min", List.of("x")),
            Map.entry("max", List.of("x")),
            Map.entry("sort", List.of("x")),
            Map.entry("topk", List.of("x")));

    private final Set<String> names = new HashSet<>();

    /** Notes a step's output, under each of the names that later steps may read it by. */
    public void follow(Op op, Arguments arguments, String output, Collection<String> outputNames) {
        if (isInOutput(op, arguments, output)) {
            names.addAll(outputNames);
        }
    }

    private boolean isInOutput(Op op, Arguments arguments, String output) {
        if (op.name().equals("search")) {
            return output.equals("indices");
        }
        // A take that maps rows to ids hands the padding on, if its fill is -1.
        if (op.name().equals("take") && arguments.operands().containsKey("fill") && isIn(arguments, "indices")) {
            return true;
        }
        return output.equals(op.outputs().getFirst())
                && PASSED_ON.getOrDefault(op.name(), List.of()).stream().anyMatch(field -> isIn(arguments, field));
    }

    boolean isIn(Arguments arguments, String field) {
        return arguments.operands().getOrDefault(field, List.of()).stream()
                .anyMatch(operand -> operand instanceof Operand.Named(String name) && names.contains(name));
    }
}

package io.warpline.op;

import io.warpline.tensor.Operand;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tracks which of a job's values are computed from a search's indices, and so may hold its padding: the index -1, which
 * stands for no row. {@code take} would read that as the last row, so it refuses negative indices in these values.
 */
public final class SearchPadding {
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
        if (op.name().equals("take") && !arguments.operands().containsKey("fill")) {
            return isIn(arguments, "x"); // It has refused any padding among its own indices.
        }
        return arguments.operands().keySet().stream().anyMatch(field -> isIn(arguments, field));
    }

    boolean isIn(Arguments arguments, String field) {
        return arguments.operands().getOrDefault(field, List.of()).stream()
                .anyMatch(operand -> operand instanceof Operand.Named(String name) && names.contains(name));
    }
}

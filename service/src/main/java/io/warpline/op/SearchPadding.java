package io.warpline.op;

import io.warpline.tensor.Operand;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tracks which of a job's values are computed from a search's indices, and so may hold its padding: the index -1, which
 * stands for no row. {@code take} would read that as the last row, so it refuses negative indices in these values.
 */
public final class SearchPadding {
    private final Set<String> names = new HashSet<>();

    /** Notes whether the value that a name now has may hold padding. */
    public void set(String name, boolean mayHoldPadding) {
        if (mayHoldPadding) {
            names.add(name);
        } else {
            names.remove(name);
        }
    }

    public boolean isIn(Operand operand) {
        return operand instanceof Operand.Named(String name) && names.contains(name);
    }

    public boolean isInOutput(Op op, Arguments arguments, String output) {
        if (op.name().equals("search")) {
            return output.equals("indices");
        }
        if (op.name().equals("take") && !arguments.operands().containsKey("fill")) {
            return isIn(arguments, "x"); // It has refused any padding among its own indices.
        }
        return arguments.operands().keySet().stream().anyMatch(field -> isIn(arguments, field));
    }

    boolean isIn(Arguments arguments, String field) {
        return arguments.operands().getOrDefault(field, List.of()).stream().anyMatch(this::isIn);
    }
}

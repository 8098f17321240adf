package io.warpline.plan;

import io.warpline.format.value.NumberValue;
import io.warpline.format.value.Numeral;
import io.warpline.op.Argument;
import io.warpline.op.BareTyping;
import io.warpline.op.SearchPadding;
import io.warpline.op.Term;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What names mean within one list of steps: a job's, a loop's body, or one call of a program. */
final class Scope {
    final List<Step> steps;
    final BareTyping typing;
    final SearchPadding padding = new SearchPadding();
    /** What goes before a step's id where a reply names it: {@code e/} in the program that the step {@code e} calls. */
    final String prefix;

    /** The sizes of the free extents of the program that the steps are in. A launch can use them as numbers. */
    final Map<String, Long> extents;

    private final GraphBuilder graph;
    private final Function<String, Optional<Argument>> outside;
    private final @Nullable Scope enclosing;
    private final Map<String, Argument> values = new HashMap<>();
    /** How many steps and results read each name. */
    private final Map<String, Integer> readers = new HashMap<>();

    /**
     * Opens the scope of a job or a program.
     *
     * @param readAfter the names that are read after the last step
     * @param outside finds the inputs and the stored tensors; it is asked once for each
     */
    Scope(
            GraphBuilder graph,
            BareTyping typing,
            String prefix,
            List<Step> steps,
            Collection<String> readAfter,
            Function<String, Optional<Argument>> outside) {
        this(graph, typing, prefix, steps, readAfter, outside, null);
    }

    private Scope(
            GraphBuilder graph,
            BareTyping typing,
            String prefix,
            List<Step> steps,
            Collection<String> readAfter,
            Function<String, Optional<Argument>> outside,
            @Nullable Scope enclosing) {
        this.graph = graph;
        this.typing = typing;
        this.prefix = prefix;
        this.steps = steps;
        this.outside = outside;
        this.enclosing = enclosing;
        this.extents = enclosing == null ? new HashMap<>() : enclosing.extents;
        steps.forEach(step -> step.namesRead().forEach(name -> readers.merge(name, 1, Integer::sum)));
        readAfter.forEach(name -> readers.merge(name, 1, Integer::sum));
    }

    /** Opens the scope of a loop's body. It starts empty, and the loop defines all that the body reads from outside. */
    Scope bodyOf(Step.LoopStep loop) {
        return new Scope(graph, typing, prefix, loop.steps(), loop.namesReadAfterRound(), _ -> Optional.empty(), this);
    }

    /** Gives a value its names. A formula that has several readers is computed now, so that it is computed once. */
    void define(List<String> names, Argument value, boolean mayHoldPadding) {
        int reads = 0;
        for (String name : names) {
            reads += readers.getOrDefault(name, 0);
        }
        Argument shared = reads > 1 && value instanceof Term term ? term.reusable() : value;
        for (String name : names) {
            values.put(name, shared);
            padding.set(name, mayHoldPadding);
        }
    }

    Argument resolve(Operand operand) {
        return operand instanceof Operand.Named(String name) ? named(name) : literal(graph, operand);
    }

    /** As {@link #resolve}, but a free extent's name gives its size. */
    Argument resolveWithExtents(Operand operand) {
        Long size = operand instanceof Operand.Named(String name) ? extents.get(name) : null;
        return resolve(size == null ? operand : new NumberValue(Numeral.of(size)));
    }

    /** An operand that is no name. */
    static Argument literal(GraphBuilder graph, Operand operand) {
        return operand instanceof BareValues bare
                ? new Argument.Bare(bare)
                : Term.of(graph, graph.upload((HostTensor) operand));
    }

    Argument named(String name) {
        return find(name).orElseThrow(() -> unknown(name));
    }

    Optional<Argument> find(String name) {
        return Optional.ofNullable(
                values.computeIfAbsent(name, _ -> outside.apply(name).orElse(null)));
    }

    private Problem unknown(String name) {
        return new Problem(
                Code.UNKNOWN_NAME,
                "%s is not an earlier step's output, an input or a stored tensor; %s."
                        .formatted(Problem.quote(name), remedy(name)));
    }

    private String remedy(String name) {
        String id = name.contains(".") ? name.substring(0, name.indexOf('.')) : name;
        for (Step step : steps) {
            if (step.id().equals(id)) {
                List<String> outputs = step.outputs().stream().map(step::nameOf).toList();
                return outputs.contains(name)
                        ? "a step can read only the steps before it"
                        : Problem.printable("the step " + id + " gives "
                                + (outputs.isEmpty() ? "no output" : String.join(", ", outputs)));
            }
        }
        if (enclosing != null) {
            return enclosing.remedy(name);
        }
        if (Step.withBodies(steps).anyMatch(step -> step.id().equals(id))) {
            return "a value leaves its loop only if it is carried";
        }
        return switch (name) {
            case "Inf", "inf" -> "for the number, write \"Infinity\"";
            case "NA", "nan" -> "for a missing number, write \"NaN\"";
            default -> "check its spelling, or send it as an input";
        };
    }
}

package io.warpline.plan;

import io.warpline.op.Argument;
import io.warpline.op.BareTyping;
import io.warpline.op.OpCall;
import io.warpline.op.SearchPadding;
import io.warpline.op.Term;
import io.warpline.plan.JobSpec.Step;
import io.warpline.primitive.Elementwise;
import io.warpline.primitive.Hints;
import io.warpline.primitive.View;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import io.warpline.tensor.TensorSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Resolves a job's names, checks its shapes and types, and lowers its steps to a {@link Graph}. */
public final class Planner {
    private final JobSpec job;
    private final Function<String, Optional<TensorSource>> storedTensors;
    private final int maxRank;
    private final GraphBuilder graph;
    private final BareTyping typing;
    private final SearchPadding padding = new SearchPadding();
    private final Map<String, Argument> values = new HashMap<>();
    /** How many steps, replies and stores read each name. */
    private final Map<String, Integer> readers = new HashMap<>();

    private Planner(
            JobSpec job, Function<String, Optional<TensorSource>> storedTensors, HostAllocator memory, int maxRank) {
        this.job = job;
        this.storedTensors = storedTensors;
        this.maxRank = maxRank;
        this.graph = new GraphBuilder(job, memory);
        this.typing = new BareTyping(graph, job.options().defaultDtype());
    }

    /**
     * Plans a job.
     *
     * @param storedTensors asked once for each name that is neither a step's nor an input's
     * @param memory holds bare values once they have a type
     */
    public static Graph plan(
            JobSpec job, Function<String, Optional<TensorSource>> storedTensors, HostAllocator memory, int maxRank) {
        return new Planner(job, storedTensors, memory, maxRank).plan();
    }

    /** The names that {@link #plan} will look for among the stored tensors. */
    public static Set<String> storedNames(JobSpec job) {
        Set<String> known = new HashSet<>(job.inputs().keySet());
        Set<String> stored = new HashSet<>();
        Consumer<String> noteIfStored = name -> {
            if (!known.contains(name)) {
                stored.add(name);
            }
        };
        for (Step step : job.steps()) {
            namesRead(step).forEach(noteIfStored);
            for (String output : step.op().outputs()) {
                known.add(step.nameOf(output));
                known.add(step.id() + "." + output);
            }
        }
        resultNames(job).forEach(noteIfStored);
        return stored;
    }

    private Graph plan() {
        Consumer<String> countReader = name -> readers.merge(name, 1, Integer::sum);
        job.steps().forEach(step -> namesRead(step).forEach(countReader));
        resultNames(job).forEach(countReader);
        for (Step step : job.steps()) {
            try {
                lower(step);
            } catch (Problem problem) {
                throw problem.inStep(step.id(), step.op().name());
            }
            graph.endStep();
        }
        SequencedMap<String, View> results = new LinkedHashMap<>();
        resultNames(job).forEach(name -> {
            String field = job.store().containsKey(name) ? "store" : "outputs";
            results.put(
                    name,
                    Problem.blaming(
                            field, () -> typing.alone(named(name), field).contiguous()));
        });
        return graph.build(results);
    }

    private static Set<String> resultNames(JobSpec job) {
        Set<String> names = new LinkedHashSet<>(job.outputs().values());
        names.addAll(job.store().keySet());
        return names;
    }

    private static Set<String> namesRead(Step step) {
        Set<String> names = new HashSet<>();
        for (List<Operand> operands : step.arguments().operands().values()) {
            for (Operand operand : operands) {
                if (operand instanceof Operand.Named(String name)) {
                    names.add(name);
                }
            }
        }
        return names;
    }

    private void lower(Step step) {
        List<Term> terms =
                step.op().lowering().apply(new OpCall(step.op(), step.arguments(), typing, padding, this::resolve));
        for (int i = 0; i < terms.size(); i++) {
            Term term = terms.get(i);
            if (term.shape().rank() > maxRank) {
                throw new Problem(
                        Code.TOO_LARGE,
                        "the result would have %d axes, and the limit is %d; use fewer."
                                .formatted(term.shape().rank(), maxRank));
            }
            String output = step.op().outputs().get(i);
            Set<String> names = new HashSet<>(List.of(step.nameOf(output), step.id() + "." + output));
            int reads = 0;
            for (String name : names) {
                reads += readers.getOrDefault(name, 0);
            }
            if (!step.hints().equals(Hints.NONE) && step.op().primitive() == Elementwise.class) {
                term = term.copy(); // the chosen kernel must run here, not be fused into a later step's
            } else if (reads > 1) {
                term = term.reusable();
            }
            for (String name : names) {
                values.put(name, term);
            }
            padding.follow(step.op(), step.arguments(), output, names);
        }
    }

    private Argument resolve(Operand operand) {
        return switch (operand) {
            case Operand.Named(String name) -> named(name);
            case BareValues bare -> new Argument.Bare(bare);
            case HostTensor tensor -> Term.of(graph, graph.upload(tensor));
        };
    }

    private Argument named(String name) {
        Argument value = values.get(name);
        if (value == null) {
            Operand input = job.inputs().get(name);
            value = input != null
                    ? resolve(input)
                    : Term.of(graph, graph.read(storedTensors.apply(name).orElseThrow(() -> unknown(name))));
            values.put(name, value);
        }
        return value;
    }

    private Problem unknown(String name) {
        String id = name.contains(".") ? name.substring(0, name.indexOf('.')) : name;
        String remedy = job.steps().stream()
                .filter(step -> step.id().equals(id))
                .findFirst()
                .map(step -> {
                    List<String> outputs =
                            step.op().outputs().stream().map(step::nameOf).toList();
                    return outputs.contains(name)
                            ? "a step can read only the steps before it"
                            : "the step " + id + " gives " + String.join(", ", outputs);
                })
                .orElse(
                        switch (name) {
                            case "Inf", "inf" -> "for the number, write \"Infinity\"";
                            case "NA", "nan" -> "for a missing number, write \"NaN\"";
                            default -> "check its spelling, or send it as an input";
                        });
        return new Problem(
                Code.UNKNOWN_NAME,
                Problem.quote(name) + " is not an earlier step's output, an input or a stored tensor; " + remedy + ".");
    }
}

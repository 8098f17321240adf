package io.warpline.plan;

import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.Step.CallStep;
import io.warpline.plan.Step.LoopStep;
import io.warpline.plan.Step.OpStep;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.Names;
import io.warpline.tensor.Operand;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the steps of one document, with their loops and calls, and holds them to the limits on size and nesting. */
final class StepListReader {
    /** How deep loops and calls may lie within each other. */
    static final int MAX_DEPTH = 16;

    /** How many times the limit on a document's steps a job may have, once each call is replaced by its program. */
    private static final long INLINED_STEPS_PER_STEP = 20;

    /** The most operands that a job's steps may average. Each may become a kernel, so this bounds the plan. */
    private static final long OPERANDS_PER_STEP = 8;

    private static final Set<String> LOOP_NAMES = Set.of(LoopStep.ITERATION, LoopStep.ITERATIONS, LoopStep.CONVERGED);

    private record Reference(String name, OptionalLong version) {}

    private final int maxSteps;
    private final ProgramFinder finder;
    private final Warnings warnings;
    private final HostAllocator memory;
    /** The names that need not follow the usual rule: those of attached inputs, parameters and callees' outputs. */
    private final Set<String> anyNames;
    /** Each is looked up once, so that all calls of a name in one document get the same version. */
    private final Map<Reference, Program> found = new HashMap<>();

    private long stepCount;
    private long operandCount;

    StepListReader(int maxSteps, ProgramFinder finder, Set<String> anyNames, Warnings warnings, HostAllocator memory) {
        this.memory = memory;
        this.maxSteps = maxSteps;
        this.finder = finder;
        this.anyNames = new HashSet<>(anyNames);
        this.warnings = warnings;
    }

    /** The steps by their ids. */
    SequencedMap<String, Step> read(List<Value> listed) {
        SequencedMap<String, Step> steps = read(listed, 0);
        long inlined = Program.stepCount(List.copyOf(steps.values()));
        if (inlined > INLINED_STEPS_PER_STEP * maxSteps) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "with the steps of the programs that it calls, the job has %d steps, and the limit is %d; use a loop, or split it."
                            .formatted(inlined, INLINED_STEPS_PER_STEP * maxSteps));
        }
        return steps;
    }

    private SequencedMap<String, Step> read(List<Value> listed, int depth) {
        if (listed.isEmpty()) {
            throw Fields.invalid(
                    "steps",
                    "the %s has no steps; list at least one under \"steps\".".formatted(depth == 0 ? "job" : "loop"));
        }
        stepCount += listed.size();
        if (stepCount > maxSteps) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the job has %d steps, and the limit is %d; split it.".formatted(stepCount, maxSteps));
        }
        SequencedMap<String, Step> steps = new LinkedHashMap<>();
        for (Value value : listed) {
            Fields fields = new Fields(value.fields());
            String id = fields.take("id", OptionType.TEXT)
                    .orElseThrow(() -> Fields.invalid("id", "step " + (steps.size() + 1) + " has no id; give it one."));
            if (Problem.blaming("id", () -> Names.require(id)).contains(".")) {
                throw Fields.invalid("id", "the step id " + id + " has a dot, which picks an output; use another id.");
            }
            if (steps.containsKey(id)) {
                throw Fields.invalid("id", "two steps have the id " + id + "; give each its own.");
            }
            Step step = step(id, fields, depth);
            countOperands(step);
            steps.put(id, step);
        }
        return steps;
    }

    private Step step(String id, Fields fields, int depth) {
        String label = "step " + id;
        try {
            if (fields.has("program") && !fields.has("op")) {
                String name = fields.take("program", OptionType.TEXT).orElseThrow();
                Optional<Long> version = fields.take("version", OptionType.INTEGER);
                Program program = program(name, version.map(OptionalLong::of).orElseGet(OptionalLong::empty));
                label = program.name();
                CallStep call = call(id, program, fields, null, version.isPresent());
                requireDepth(depth + Program.depth(List.of(call)), "program");
                program.outputs().forEach(output -> anyNames.add(call.nameOf(output)));
                return call;
            }
            String op = fields.take("op", OptionType.TEXT)
                    .orElseThrow(() -> Fields.invalid("op", "op is missing; GET /v1/ops lists them."));
            if (op.equals(LoopStep.OP)) {
                label = op;
                requireDepth(depth + 1, "steps");
                return loop(id, fields, depth + 1);
            }
            return StepReader.read(
                    id, Problem.blaming("op", () -> Catalogue.named(op, Code.UNKNOWN_OP)), fields, anyNames, warnings);
        } catch (Problem problem) {
            throw problem.inStep(id, label);
        }
    }

    private static void requireDepth(int depth, String field) {
        if (depth > MAX_DEPTH) {
            throw new Problem(
                            Code.TOO_LARGE,
                            "loops and calls are nested %d deep here, and the limit is %d; nest fewer."
                                    .formatted(depth, MAX_DEPTH))
                    .inField(field);
        }
    }

    private void countOperands(Step step) {
        operandCount += switch (step) {
            case OpStep op ->
                op.arguments().operands().values().stream().mapToInt(List::size).sum();
            case LoopStep loop -> loop.carry().size() + loop.next().size();
            case CallStep call -> call.arguments().size() + call.outputs().size();
        };
        long limit = Math.max(OPERANDS_PER_STEP * maxSteps, StepReader.MAX_LISTED_OPERANDS);
        if (operandCount > limit) {
            throw new Problem(
                            Code.TOO_LARGE,
                            "the job's steps have at least %d operands, and the limit is %d; split it."
                                    .formatted(operandCount, limit))
                    .inField("steps");
        }
    }

    private Program program(String name, OptionalLong version) {
        return found.computeIfAbsent(
                new Reference(Problem.blaming("program", () -> Names.require(name)), version),
                _ -> Problem.blaming("program", () -> finder.find(name, version))
                        .orElseThrow(() -> unknownProgram(name, version)));
    }

    private static Problem unknownProgram(String name, OptionalLong version) {
        String which = version.isPresent() ? "version %d of the program".formatted(version.getAsLong()) : "program";
        return new Problem(
                        Code.UNKNOWN_NAME,
                        "there is no %s %s; GET /v1/programs lists them.".formatted(which, Problem.quote(name)))
                .inField("program");
    }

    /**
     * Takes all that is left of {@code fields}, as the arguments of a call. Some or all may be under {@code inputs}.
     *
     * @param lone the argument for the first parameter that has no other
     */
    CallStep call(String id, Program program, Fields fields, @Nullable Value lone, boolean namesVersion) {
        Fields inputs = new Fields(fields.takeObject("inputs"));
        Map<String, Value> given = new HashMap<>();
        List<String> names = new ArrayList<>(program.parameters().keySet());
        program.textModel().ifPresent(_ -> names.add(Program.TextModel.TEXT));
        for (String name : names) {
            Optional<Value> beside = fields.take(name);
            Optional<Value> under = inputs.take(name);
            if (beside.isPresent() && under.isPresent()) {
                throw Fields.invalid(name, Problem.quote(name) + " is given twice; give it once.");
            }
            beside.or(() -> under).ifPresent(value -> given.put(name, value));
        }
        fields.requireNoOthers();
        inputs.requireNoOthers();
        if (lone != null) {
            Set<String> required = program.textModel().isPresent()
                    ? Set.of(Program.TextModel.TEXT)
                    : program.requiredParameters().keySet();
            String name = required.stream()
                    .filter(it -> !given.containsKey(it))
                    .findFirst()
                    .orElseThrow(() -> new Problem(
                            Code.INVALID_ARGUMENT,
                            "the body is an array, but no parameter is left for it; drop the body or an argument."));
            given.put(name, lone);
        }
        program.textModel().ifPresent(model -> encodeText(model, given));
        SequencedMap<String, Operand> arguments = new LinkedHashMap<>();
        program.parameters().forEach((name, wanted) -> {
            Value value = given.get(name);
            if (value != null) {
                arguments.put(name, operand(value, id, program.name(), name));
            } else if (!program.isOptional(name)) {
                throw Fields.invalid(
                        name, "%s is missing; the program wants %s.".formatted(Problem.printable(name), wanted));
            }
        });
        return new CallStep(id, program, arguments, namesVersion);
    }

    /** Replaces a call's text by its tokens. A job that is read back from storage has those already. */
    private void encodeText(Program.TextModel model, Map<String, Value> given) {
        String field = Program.TextModel.TEXT;
        Value text = given.remove(field);
        if (text == null && given.isEmpty()) {
            throw Fields.invalid(field, "text is missing; give a string, or a list of strings.");
        }
        if (text != null && !given.isEmpty()) {
            throw Fields.invalid(field, "the call has both text and tokens; give only the text.");
        }
        if (text != null) {
            given.putAll(Problem.blaming(field, () -> model.encode(text, memory)));
        }
    }

    private LoopStep loop(String id, Fields fields, int depth) {
        SequencedMap<String, Operand> carry = operands(id, fields, "carry");
        Optional<Value> body = fields.take("steps");
        SequencedMap<String, Value> next = fields.takeObject("next");
        Optional<String> until = fields.take("until", OptionType.TEXT);
        Optional<Long> maxIterations = fields.take("maxIterations", OptionType.INTEGER);
        boolean allowUnconverged =
                fields.take("allowUnconverged", OptionType.FLAG).orElse(false);
        fields.requireNoOthers();

        carry.keySet().forEach(StepListReader::requireCarriable);
        if (maxIterations.filter(rounds -> rounds >= 1).isEmpty()) {
            throw Fields.invalid("maxIterations", "give maxIterations, the most rounds to run, as 1 or more.");
        }
        List<Step> steps = List.copyOf(Problem.blaming(
                        "steps", () -> read(body.map(Value::items).orElse(List.of()), depth))
                .values());
        return new LoopStep(
                id,
                carry,
                steps,
                next(id, next, carry.keySet()),
                until.orElse(null),
                maxIterations.get(),
                allowUnconverged);
    }

    private static void requireCarriable(String name) {
        if (LOOP_NAMES.contains(Problem.blaming("carry", () -> Names.require(name)))) {
            throw Fields.invalid("carry", "the loop itself gives " + name + "; carry the value under another name.");
        }
    }

    private SequencedMap<String, Operand> next(String id, Map<String, Value> given, Set<String> carried) {
        for (String name : given.keySet()) {
            if (!carried.contains(name)) {
                throw Fields.invalid("next", Problem.quote(name) + " is not carried; give its first value in carry.");
            }
        }
        SequencedMap<String, Operand> next = new LinkedHashMap<>();
        for (String name : carried) {
            Value value = given.get(name);
            if (value == null) {
                throw Fields.invalid(
                        "next", "next has no value for " + name + "; give one, or read it without carrying it.");
            }
            next.put(name, operand(value, id, LoopStep.OP, "next"));
        }
        return next;
    }

    private SequencedMap<String, Operand> operands(String id, Fields fields, String field) {
        SequencedMap<String, Operand> operands = new LinkedHashMap<>();
        fields.takeObject(field).forEach((name, value) -> operands.put(name, operand(value, id, LoopStep.OP, field)));
        return operands;
    }

    private Operand operand(Value value, String id, String label, String field) {
        return Problem.blaming(
                field,
                () -> StepReader.operand(
                        value,
                        anyNames,
                        problem ->
                                warnings.report(problem, it -> it.inField(field).inStep(id, label))));
    }
}

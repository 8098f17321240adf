package io.warpline.plan;

import io.warpline.format.value.Value;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.op.OptionType;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.JobSpec.Origin;
import io.warpline.plan.JobSpec.Step;
import io.warpline.plan.JobSpec.Store;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Names;
import io.warpline.tensor.Operand;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what a client sent into a {@link JobSpec}. A call of one op is a job of one step. */
public final class JobReader {
    /** A tensor's info gives its version as a number, and its ETag as a string. */
    private static final OptionType<String> VERSION = new OptionType<>("a version or an ETag", Map.of(), value -> {
        try {
            return Optional.of(value.text());
        } catch (Problem notText) {
            return OptionType.INTEGER.parser().apply(value).map(String::valueOf);
        }
    });

    private static final OptionType<OnInvalid> ON_INVALID = OptionType.choice(OnInvalid.class);

    /** The most operands that a job's steps may average. Each may become a kernel, so this bounds the plan. */
    private static final long OPERANDS_PER_STEP = 8;

    private final int maxSteps;

    public JobReader(int maxSteps) {
        this.maxSteps = maxSteps;
    }

    /**
     * Reads a call of one op.
     *
     * @param given its operands and options, and the job's options
     * @param lone an array that came with no name; it is the first operand that is not given otherwise
     */
    public JobSpec readCall(Op op, Map<String, Value> given, @Nullable Value lone) {
        Fields fields = new Fields(lone == null ? given : withLone(op, given, lone));
        JobSpec.Options options = options(fields);
        SequencedMap<String, Store> store = new LinkedHashMap<>();
        fields.take("store").ifPresent(value -> store.put(Op.RESULT, store(value)));
        Warnings warnings = new Warnings(options.onInvalid());
        Step step = StepReader.read(Op.RESULT, op, fields, Set.of(), warnings);
        if (!store.isEmpty() && op.outputs().size() > 1) {
            throw Fields.invalid(
                            "store",
                            "store keeps a single result, and this op gives %s; use POST /v1/jobs, whose store names each."
                                    .formatted(String.join(", ", op.outputs())))
                    .inStep(Op.RESULT, op.name());
        }
        SequencedMap<String, String> outputs = new LinkedHashMap<>();
        op.outputs().forEach(output -> outputs.put(output, step.nameOf(output)));
        outputs.values().removeAll(store.keySet());
        return new JobSpec(Map.of(), List.of(step), outputs, store, options, Origin.fresh(warnings.found()));
    }

    private static Map<String, Value> withLone(Op op, Map<String, Value> given, Value lone) {
        String name = op.operands().stream()
                .map(OperandField::name)
                .filter(it -> !given.containsKey(it))
                .findFirst()
                .orElseThrow(() -> new Problem(
                                Code.INVALID_ARGUMENT,
                                "the body is an array, but no operand is left for it; drop the body or a parameter.")
                        .inStep(Op.RESULT, op.name()));
        Map<String, Value> all = new LinkedHashMap<>(given);
        all.put(name, lone);
        return all;
    }

    /**
     * Reads a job of many steps.
     *
     * @param document the job document's fields, and the job's options from the query
     * @param attached inputs that came beside the document. They may have any names, and those that the job does not
     *     read are left out unchecked, since a checkpoint often holds more than one job needs.
     */
    public JobSpec readJob(Map<String, Value> document, Map<String, Value> attached) {
        Fields fields = new Fields(document);
        var inputs = fields.take("inputs");
        var listed = fields.take("steps");
        var outputs = fields.take("outputs");
        var stored = fields.take("store");
        JobSpec.Options options = options(fields);
        fields.requireNoOthers();

        Warnings warnings = new Warnings(options.onInvalid());
        SequencedMap<String, Step> steps = Problem.blaming(
                "steps", () -> steps(listed.map(Value::items).orElse(List.of()), attached.keySet(), warnings));
        SequencedMap<String, Store> store =
                Problem.blaming("store", () -> stores(stored.map(Value::fields).orElseGet(LinkedHashMap::new)));
        JobSpec job = new JobSpec(
                Problem.blaming(
                        "inputs",
                        () -> inlineInputs(inputs.map(Value::fields).orElseGet(LinkedHashMap::new), warnings)),
                List.copyOf(steps.values()),
                outputs.map(value -> Problem.blaming("outputs", () -> outputs(value.items(), steps)))
                        .orElseGet(() -> lastOutputs(steps.lastEntry().getValue(), store.keySet())),
                store,
                options,
                Origin.fresh(warnings.found()));
        return attached.isEmpty() ? job : withAttached(job, attached, warnings);
    }

    private static JobSpec.Options options(Fields fields) {
        return new JobSpec.Options(
                fields.take("device", OptionType.TEXT).orElse("auto"),
                fields.takeSeconds("timeout").orElse(null),
                fields.take("defaultDtype", OptionType.DTYPE).orElse(DType.FLOAT64),
                fields.take("onInvalid", ON_INVALID).orElse(OnInvalid.ERROR),
                fields.take("dryRun", OptionType.FLAG).orElse(false));
    }

    private static Map<String, Operand> inlineInputs(Map<String, Value> given, Warnings warnings) {
        Map<String, Operand> inputs = new HashMap<>();
        given.forEach((name, value) -> inputs.put(Names.require(name), input(name, value, warnings)));
        return inputs;
    }

    private static JobSpec withAttached(JobSpec job, Map<String, Value> attached, Warnings warnings) {
        Map<String, Operand> inputs = new HashMap<>(job.inputs());
        Set<String> read = Planner.storedNames(job);
        attached.forEach((name, value) -> {
            if (inputs.containsKey(name)) {
                throw Fields.invalid(name, "the input " + name + " is given twice; give it once.");
            }
            if (job.outputs().containsKey(name) && read.contains(name)) {
                Problem.blaming("outputs", () -> Names.require(name)); // An output's name goes in a URL.
            }
            if (read.contains(name)) {
                inputs.put(name, input(name, value, warnings));
            }
        });
        return job.withInputs(inputs).withOrigin(Origin.fresh(warnings.found()));
    }

    private static Operand input(String name, Value value, Warnings warnings) {
        Operand operand =
                Problem.blaming(name, () -> value.operand(problem -> warnings.report(problem, it -> it.inField(name))));
        if (operand instanceof Operand.Named) {
            throw Fields.invalid(
                    name, "the input " + name + " is a name; give its values, or use that name in the steps.");
        }
        return operand;
    }

    private SequencedMap<String, Step> steps(List<Value> listed, Set<String> attachedNames, Warnings warnings) {
        if (listed.isEmpty()) {
            throw Fields.invalid("steps", "the job has no steps; list at least one under \"steps\".");
        }
        if (listed.size() > maxSteps) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the job has %d steps, and the limit is %d; split it.".formatted(listed.size(), maxSteps));
        }
        SequencedMap<String, Step> steps = new LinkedHashMap<>();
        long operands = 0;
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
            Step step = StepReader.read(id, op(id, fields), fields, attachedNames, warnings);
            operands += step.arguments().operands().values().stream()
                    .mapToInt(List::size)
                    .sum();
            requireOperandCount(operands);
            steps.put(id, step);
        }
        return steps;
    }

    private void requireOperandCount(long count) {
        long limit = Math.max(OPERANDS_PER_STEP * maxSteps, StepReader.MAX_LISTED_OPERANDS);
        if (count > limit) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the job's steps have at least %d operands, and the limit is %d; split it."
                            .formatted(count, limit));
        }
    }

    private static Op op(String id, Fields fields) {
        try {
            String name = fields.take("op", OptionType.TEXT)
                    .orElseThrow(() -> Fields.invalid("op", "op is missing; GET /v1/ops lists them."));
            return Catalogue.named(name, Code.UNKNOWN_OP);
        } catch (Problem problem) {
            throw problem.inField("op").inStep(id, "step " + id);
        }
    }

    /** A step's id stands for all its outputs. */
    private SequencedMap<String, String> outputs(List<Value> listed, Map<String, Step> steps) {
        if (listed.size() > 4L * maxSteps) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the job lists %d outputs, and the limit is %d; split it.".formatted(listed.size(), 4L * maxSteps));
        }
        SequencedMap<String, String> outputs = new LinkedHashMap<>();
        for (Value value : listed) {
            String name = value.text();
            Step step = steps.get(name);
            List<String> names = step == null
                    ? List.of(name)
                    : step.op().outputs().stream().map(step::nameOf).toList();
            names.forEach(it -> outputs.put(it, it));
        }
        return outputs;
    }

    private static SequencedMap<String, String> lastOutputs(Step last, Set<String> stored) {
        SequencedMap<String, String> outputs = new LinkedHashMap<>();
        for (String output : last.op().outputs()) {
            String name = last.nameOf(output);
            if (!stored.contains(name) && !stored.contains(last.id() + "." + output)) {
                outputs.put(name, name);
            }
        }
        return outputs;
    }

    private static SequencedMap<String, Store> stores(SequencedMap<String, Value> clauses) {
        SequencedMap<String, Store> stores = new LinkedHashMap<>();
        Set<String> targets = new HashSet<>();
        clauses.forEach((value, clause) -> {
            Store store = store(clause);
            if (!targets.add(store.name())) {
                throw Fields.invalid("store", "two values are stored as " + store.name() + "; give each its own name.");
            }
            stores.put(value, store);
        });
        return stores;
    }

    private static Store store(Value clause) {
        return Problem.blaming("store", () -> {
            Fields fields = new Fields(clause.hasFields() ? clause.fields() : Map.of("name", clause));
            String name = fields.take("name", OptionType.TEXT)
                    .orElseThrow(() -> Fields.invalid("store", "store has no name; say what to call the tensor."));
            Store store = new Store(
                    Names.require(name),
                    fields.take("durable", OptionType.FLAG).orElse(true),
                    fields.takeSeconds("ttl").orElse(null),
                    fields.take("ifMatch", VERSION).orElse(null),
                    fields.take("ifNoneMatch", VERSION).orElse(null));
            fields.requireNoOthers();
            return store;
        });
    }
}

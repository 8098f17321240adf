package io.warpline.plan;

import io.warpline.op.Emitter;
import io.warpline.plan.Graph.Guard;
import io.warpline.plan.Graph.Instruction;
import io.warpline.plan.JobSpec.Step;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Expr;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Builds a {@link Graph} from what the steps of a job emit, one step after another. */
final class GraphBuilder implements Emitter {
    private record Conversion(BareValues values, DType type, Saturation saturation) {}

    private record Formula(Expr formula, Shape shape) {}

    /** The approximate heap that one step's formula, or one primitive, takes until the reply is sent. */
    private static final int PART_BYTES = 3 << 10;

    /** How many kernels of later steps name a step that is fused into them. It keeps a job's report linear in its size. */
    private static final int MOST_LATER_MENTIONS = 8;

    private final List<Step> steps;
    private final Map<String, Integer> laterMentions = new HashMap<>();
    private final Map<String, Integer> positions = new HashMap<>();
    private final Map<Formula, View> computedInStep = new HashMap<>();
    private final HostAllocator memory;
    private final Map<Buffer, HostTensor> uploads = new LinkedHashMap<>();
    private final Map<Buffer, TensorSource> stored = new LinkedHashMap<>();
    private final Map<Conversion, View> conversions = new HashMap<>();
    private final List<Instruction> instructions = new ArrayList<>();
    private final List<Guard> guards = new ArrayList<>();
    private final JobSpec.Origin origin;
    private final boolean warns;
    private final SequencedMap<String, Long> seeds = new LinkedHashMap<>();
    private final Warnings warnings;
    private int buffers;
    private int position;

    GraphBuilder(JobSpec job, HostAllocator memory) {
        this.steps = job.steps();
        this.origin = job.origin();
        this.warns = job.options().onInvalid() == OnInvalid.WARN;
        this.warnings = new Warnings(job.options().onInvalid());
        this.memory = memory;
        steps.forEach(step -> positions.put(step.id(), positions.size()));
    }

    void endStep() {
        memory.useHeap(PART_BYTES);
        position++;
        computedInStep.clear();
    }

    @Override
    public Set<String> currentSteps() {
        return position < steps.size() ? Set.of(steps.get(position).id()) : Set.of();
    }

    @Override
    public View allocate(DType type, Shape shape) {
        return View.dense(buffers++, new TensorType(type, shape));
    }

    @Override
    public View upload(BareValues values, DType type, Saturation saturation) {
        return conversions.computeIfAbsent(
                new Conversion(values, type, saturation), _ -> upload(values.toTensor(type, saturation, memory)));
    }

    @Override
    public View upload(long[] values) {
        HostTensor tensor = HostTensor.allocate(new TensorType(DType.INT64, Shape.of(values.length)), memory);
        tensor.data().copyFrom(MemorySegment.ofArray(values));
        return upload(tensor);
    }

    View upload(HostTensor tensor) {
        View view = allocate(tensor.dtype(), tensor.shape());
        uploads.put(view.buffer(), tensor);
        return view;
    }

    View read(TensorSource source) {
        View view = allocate(source.type().dtype(), source.type().shape());
        stored.put(view.buffer(), source);
        return view;
    }

    @Override
    public View once(Expr formula, Shape shape, Supplier<View> compute) {
        return computedInStep.computeIfAbsent(new Formula(formula, shape), _ -> compute.get());
    }

    @Override
    public void emit(Primitive primitive, Set<String> stepIds) {
        memory.useHeap(PART_BYTES);
        int index = Math.min(position, steps.size() - 1);
        Step step = steps.get(index);
        boolean chosen = stepIds.contains(step.id()) && step.op().primitive().isInstance(primitive);
        instructions.add(new Instruction(primitive, chosen ? step.hints() : Hints.NONE, mention(stepIds, step), index));
    }

    /** Those of a kernel's steps that the reply names, in the job's order. */
    private List<String> mention(Set<String> stepIds, Step current) {
        List<String> mentioned = new ArrayList<>();
        for (String id : stepIds) {
            if (id.equals(current.id()) || laterMentions.merge(id, 1, Integer::sum) <= MOST_LATER_MENTIONS) {
                mentioned.add(id);
            }
        }
        if (mentioned.isEmpty() && !stepIds.isEmpty()) {
            mentioned.add(current.id());
        }
        mentioned.sort(Comparator.comparing(positions::get));
        return List.copyOf(mentioned);
    }

    @Override
    public void guard(View scalar, LongFunction<Optional<Problem>> check) {
        guard(scalar, check, false);
    }

    private void guard(View scalar, LongFunction<Optional<Problem>> check, boolean warnsOnly) {
        Step step = steps.get(position);
        guards.add(new Guard(scalar, value -> check.apply(value).map(problem -> blame(step, problem)), warnsOnly));
    }

    private static Problem blame(Step step, Problem problem) {
        return problem.inStep(step.id(), step.op().name());
    }

    @Override
    public Buffer flag(LongFunction<Problem> fault) {
        return flag(fault, false);
    }

    @Override
    public Buffer invalidFlag(Problem problem) {
        return flag(_ -> warns ? problem : OnInvalid.refusal(problem), warns);
    }

    private Buffer flag(LongFunction<Problem> fault, boolean warnsOnly) {
        View flag = upload(new long[] {0});
        guard(flag, value -> value == 0 ? Optional.empty() : Optional.of(fault.apply(value)), warnsOnly);
        return flag.buffer();
    }

    @Override
    public void invalid(Problem problem) {
        warnings.report(problem, it -> position < steps.size() ? blame(steps.get(position), it) : it);
    }

    /** A job's draws take consecutive seeds, which Philox turns into unrelated streams. */
    @Override
    public long freshSeed() {
        long seed = origin.firstSeed() + seeds.size();
        seeds.put(steps.get(position).id(), seed);
        return seed;
    }

    /** Builds the graph, without the work that neither a result nor a guard depends on. */
    Graph build(SequencedMap<String, View> results) {
        Set<Buffer> needed = new HashSet<>();
        results.values().forEach(view -> needed.add(view.buffer()));
        guards.forEach(guard -> needed.add(guard.scalar().buffer()));
        List<Instruction> kept = new ArrayList<>();
        for (Instruction instruction : instructions.reversed()) {
            if (instruction.primitive().outputs().stream().anyMatch(view -> needed.contains(view.buffer()))) {
                instruction.primitive().inputs().forEach(view -> needed.add(view.buffer()));
                kept.add(instruction);
            }
        }
        needed.removeIf(buffer -> buffer.bytes() == 0);
        uploads.keySet().retainAll(needed);
        stored.keySet().retainAll(needed);
        Notes notes =
                new Notes(seeds, List.of()).withWarnings(origin.warnings()).withWarnings(warnings.found());
        return new Graph(steps, uploads, stored, List.copyOf(kept.reversed()), guards, results, notes);
    }
}

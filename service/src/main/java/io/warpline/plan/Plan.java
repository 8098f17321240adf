package io.warpline.plan;

import io.warpline.backend.Device;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.plan.Graph.Instruction;
import io.warpline.plan.fusion.Fusion;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Elementwise;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.View;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A graph fitted to one device: the kernel for each primitive, and the lifetime of each buffer.
 *
 * @param workingBytes the most memory that the job holds at once, workspaces included and stored tensors aside
 */
public record Plan(Graph graph, List<PlannedKernel> kernels, long workingBytes) {
    /** About a millisecond of a CPU core, in the units of {@link Primitive#work()}. */
    private static final double SMALL_WORK = 1 << 20;

    private static final double WORK_PER_KERNEL = 1 << 15;

    /** How many times faster than a CPU core even a modest GPU works out a formula. */
    private static final double GPU_FORMULA_SPEED = 64;

    /** One kernel's run. An output is allocated if this is its first use, and {@code lastUses} are freed after it. */
    public record PlannedKernel(Instruction instruction, Kernel kernel, List<Buffer> lastUses) {}

    public static Plan of(Graph given, Device device) {
        Graph graph = Fusion.apply(given, device);
        graph.steps().forEach(step -> requireKnownKernel(step, device));
        Set<Buffer> readLater = new HashSet<>(graph.stored().keySet());
        graph.results().values().forEach(view -> readLater.add(view.buffer()));
        graph.guards().forEach(guard -> readLater.add(guard.scalar().buffer()));
        List<Instruction> instructions = graph.instructions();
        // What a loop uses from before it is kept to the job's end.
        for (Graph.Loop loop : graph.allLoops()) {
            Set<Buffer> earlier = new HashSet<>(graph.uploads().keySet());
            instructions
                    .subList(0, loop.first())
                    .forEach(it -> notYetIn(earlier, it.primitive().outputs()));
            readLater.addAll(loop.variables());
            instructions.subList(loop.first(), loop.end()).stream()
                    .flatMap(it -> it.primitive().inputs().stream().map(View::buffer))
                    .filter(earlier::contains)
                    .forEach(readLater::add);
        }
        List<Kernel> kernels = instructions.stream()
                .map(instruction -> select(graph, instruction, device))
                .toList();
        List<PlannedKernel> launches = new ArrayList<>();
        for (int i = kernels.size() - 1; i >= 0; i--) {
            Instruction instruction = instructions.get(i);
            Primitive primitive = instruction.primitive();
            List<Buffer> lastUses = new ArrayList<>(notYetIn(readLater, primitive.outputs()));
            lastUses.addAll(notYetIn(readLater, primitive.inputs()));
            launches.add(new PlannedKernel(instruction, kernels.get(i), lastUses));
        }
        List<PlannedKernel> ordered = List.copyOf(launches.reversed());
        return new Plan(graph, ordered, peak(graph, ordered));
    }

    /** Catches a wrong name even on a step that launches nothing. */
    private static void requireKnownKernel(Graph.Source step, Device device) {
        String name = step.hints().kernel();
        if (name == null) {
            return;
        }
        List<String> known = device.kernelNames(step.primitive());
        if (!known.contains(name)) {
            throw new Problem(
                            Code.KERNEL_REFUSED,
                            "%s has no kernel %s for this op; use auto, %s."
                                    .formatted(device.id(), Problem.quote(name), String.join(", ", known)))
                    .inField("kernel")
                    .inStep(step.id(), step.label());
        }
    }

    private static Kernel select(Graph graph, Instruction instruction, Device device) {
        try {
            return device.select(instruction.primitive(), instruction.hints());
        } catch (Problem problem) {
            throw graph.blame(instruction, problem);
        }
    }

    private static long peak(Graph graph, List<PlannedKernel> launches) {
        Set<Buffer> allocated = new HashSet<>(graph.uploads().keySet());
        long held = bytes(allocated);
        long peak = held;
        for (PlannedKernel launch : launches) {
            held += bytes(notYetIn(allocated, launch.instruction.primitive().outputs()));
            peak = Math.max(peak, held + launch.kernel.workspaceBytes());
            held -= bytes(launch.lastUses);
        }
        return peak;
    }

    /** Adds the views' buffers to a set, and gives those that it lacked. */
    private static List<Buffer> notYetIn(Set<Buffer> seen, List<View> views) {
        List<Buffer> added = new ArrayList<>(views.size());
        for (View view : views) {
            if (seen.add(view.buffer())) {
                added.add(view.buffer());
            }
        }
        return added;
    }

    private static long bytes(Collection<Buffer> buffers) {
        long bytes = 0;
        for (Buffer buffer : buffers) {
            bytes += buffer.bytes();
        }
        return bytes;
    }

    /** All the device memory that the job needs, with the stored tensors that it reads. */
    public long peakBytes() {
        return workingBytes + bytes(graph.stored().keySet());
    }

    /** Whether the job is one elementwise pass over little data. One that names its kernel is measuring that, and is not. */
    public boolean suitsHostMemory() {
        return workingBytes <= Lane.HOST_MEMORY_BYTES
                && kernels.size() == 1
                && kernels.getFirst().instruction.primitive() instanceof Elementwise
                && kernels.getFirst().instruction.hints().equals(Hints.NONE)
                && graph.stored().isEmpty()
                && graph.loops().isEmpty();
    }

    /** Whether the job is over so soon that it may use the lane that is kept for such jobs. */
    public boolean isSmallFor(Device device) {
        double formulaSpeed = device.isGpu() ? GPU_FORMULA_SPEED : 1;
        double work = (double) peakBytes() / Long.BYTES;
        for (PlannedKernel launch : kernels) {
            Primitive primitive = launch.instruction.primitive();
            work += WORK_PER_KERNEL + primitive.work() + primitive.formulaWork() / formulaSpeed;
        }
        return work <= SMALL_WORK && graph.loops().isEmpty();
    }
}

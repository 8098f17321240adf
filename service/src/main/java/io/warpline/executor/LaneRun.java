package io.warpline.executor;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.executor.Grant.Hold;
import io.warpline.plan.Graph;
import io.warpline.plan.Plan;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.View;
import io.warpline.problem.Problem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Runs one job on a lane: upload, launch, check, download. Closing it frees what it allocated and drains the lane. */
final class LaneRun implements Bindings, AutoCloseable {
    /** Enough to keep the device busy, and few enough that a job which is stopped soon leaves it. */
    private static final int LAUNCHES_IN_FLIGHT = 4;

    private record Launched(Plan.PlannedKernel launch, Kernel kernel, Lane.Mark start, Lane.Mark end) {}

    private final Lane lane;
    private final Task task;
    private final Graph program;
    private final DerivedHolds derived;
    private final LoopMonitor monitor;
    private int depth;
    private final Map<Buffer, DeviceMemory> owned = new HashMap<>();
    private final Map<Buffer, DeviceMemory> borrowed = new HashMap<>();
    private final List<Lane.Mark> marks = new ArrayList<>();
    private final List<Launched> launched = new ArrayList<>();
    private DeviceMemory workspace = DeviceMemory.NONE;
    private long uploadedBytes;
    private boolean launchedAll;

    LaneRun(Lane lane, Task task, DerivedHolds derived, Runnable offerLane) {
        this.derived = derived;
        this.lane = task.plan.suitsHostMemory() ? lane.inHostMemory() : lane;
        this.task = task;
        this.program = task.plan.graph();
        this.monitor = new LoopMonitor(program, task.control, this::check, offerLane);
    }

    /** Runs the job, whose stored tensors are already on the device. */
    Outcome execute(Grant grant) {
        long startedAt = System.nanoTime();
        checkpoint();
        task.control.start();
        Lane.Mark beforeUpload = mark();
        for (Hold hold : grant.holds()) {
            borrowed.put(
                    hold.buffer(), hold.resident().memory.slice(0, hold.buffer().bytes()));
        }
        program.uploads().forEach((buffer, tensor) -> upload(tensor.data(), allocate(buffer)));

        runRange(0, task.plan.kernels().size(), program.loops());
        launchedAll = true;
        Lane.Mark afterUpload = launched.isEmpty() ? mark() : launched.getFirst().start;
        Lane.Mark computed = marks.getLast();
        if (!task.small) { // a small job's download follows its kernels at once, which saves it a round trip
            computed.await();
        }
        checkpoint();

        long computedAt = System.nanoTime();
        List<Problem> warnings = checkGuards();
        program.results()
                .forEach((name, view) -> download(
                        view, Objects.requireNonNull(task.results.get(name)).data()));
        computed.await();
        checkpoint();
        task.control.reach(program.steps().size());

        long endedAt = System.nanoTime();
        List<KernelRun> kernels = launched.stream()
                .map(it -> KernelRun.of(it.kernel, it.launch.instruction().stepIds(), it.end.nanosSince(it.start)))
                .toList();
        long upload = afterUpload.nanosSince(beforeUpload);
        long compute = kernels.stream().mapToLong(KernelRun::nanos).sum();
        Map<Phase, Long> nanos = new EnumMap<>(Phase.class);
        nanos.put(Phase.QUEUE, startedAt - task.queuedAt - task.loadNanos);
        nanos.put(Phase.COMPILE, task.compileNanos);
        nanos.put(Phase.UPLOAD, task.loadNanos + upload);
        nanos.put(Phase.COMPUTE, compute);
        nanos.put(Phase.DOWNLOAD, Math.clamp(endedAt - startedAt - upload - compute, 0, endedAt - computedAt));
        return new Outcome(task.results, kernels, nanos, task.loadedBytes + uploadedBytes, warnings);
    }

    private void upload(MemorySegment from, DeviceMemory to) {
        checkpoint();
        if (to.bytes() > 0) {
            lane.upload(from, to);
            uploadedBytes += to.bytes();
        }
    }

    private void runRange(int first, int end, List<Graph.Loop> loops) {
        int next = first;
        for (Graph.Loop loop : loops) {
            task.plan.kernels().subList(next, loop.first()).forEach(this::launch);
            repeat(loop);
            next = loop.end();
        }
        task.plan.kernels().subList(next, end).forEach(this::launch);
    }

    /** The reply has the kernels of the last round. */
    private void repeat(Graph.Loop loop) {
        int launchedBefore = launched.size();
        int marksBefore = marks.size();
        depth++;
        for (long rounds = 1; ; rounds++) {
            runRange(loop.first(), loop.end(), loop.inner());
            if (rounds == loop.maxIterations()
                    || loop.until().filter(met -> read(met) != 0).isPresent()) {
                break;
            }
            marks.getLast().await();
            launched.subList(launchedBefore, launched.size()).clear();
            marks.subList(marksBefore, marks.size()).forEach(Lane.Mark::close);
            marks.subList(marksBefore, marks.size()).clear();
            monitor.afterRounds(loop, rounds);
        }
        depth--;
    }

    private void launch(Plan.PlannedKernel launch) {
        if (launched.size() >= LAUNCHES_IN_FLIGHT) {
            launched.get(launched.size() - LAUNCHES_IN_FLIGHT).end.await();
        }
        checkpoint();
        if (depth == 0) {
            task.control.reach(launch.instruction().position());
        }
        launch.instruction().primitive().outputs().forEach(view -> allocate(view.buffer()));
        long workspaceBytes = launch.kernel().workspaceBytes();
        workspace = workspaceBytes == 0 ? DeviceMemory.NONE : lane.allocate(workspaceBytes);
        Lane.Mark start = mark();
        try {
            Kernel ran = lane.run(launch.kernel(), this);
            launched.add(new Launched(launch, ran, start, mark()));
        } catch (Problem problem) {
            throw program.blame(launch.instruction(), problem);
        }
        freeWorkspace();
        launch.lastUses().forEach(buffer -> lane.free(Objects.requireNonNull(owned.remove(buffer))));
    }

    /** Throws the first problem that fails the job, or else gives those that are only warnings. */
    private List<Problem> checkGuards() {
        List<Problem> warnings = new ArrayList<>();
        for (Graph.Guard guard : program.guards()) {
            check(guard).ifPresent(problem -> {
                if (!guard.warnsOnly()) {
                    throw problem;
                }
                warnings.add(problem);
            });
        }
        return warnings;
    }

    private Optional<Problem> check(Graph.Guard guard) {
        return guard.check().apply(read(guard.scalar()));
    }

    private long read(View scalar) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(scalar.dtype().bytes());
            download(scalar, value);
            return scalar.dtype().load(value, 0);
        }
    }

    private void download(View view, MemorySegment to) {
        if (to.byteSize() > 0) {
            lane.download(memory(view.buffer()).slice(view.byteOffset(), to.byteSize()), to);
        }
    }

    private DeviceMemory allocate(Buffer buffer) {
        return owned.computeIfAbsent(buffer, _ -> lane.allocate(buffer.bytes()));
    }

    private void freeWorkspace() {
        DeviceMemory held = workspace;
        workspace = DeviceMemory.NONE;
        if (held.bytes() > 0) {
            lane.free(held);
        }
    }

    private Lane.Mark mark() {
        marks.add(lane.mark());
        return marks.getLast();
    }

    @Override
    public DeviceMemory memory(Buffer buffer) {
        return Objects.requireNonNull(owned.getOrDefault(buffer, borrowed.get(buffer)));
    }

    @Override
    public DeviceMemory workspace() {
        return workspace;
    }

    @Override
    public Optional<Derived> derived(Buffer buffer, Record recipe, long bytes) {
        return derived.hold(buffer, recipe, bytes);
    }

    @Override
    public void checkpoint() {
        task.control.checkpoint();
    }

    @Override
    public void close() {
        freeWorkspace();
        owned.values().forEach(lane::free);
        lane.drain();
        derived.release(launchedAll);
        marks.forEach(Lane.Mark::close);
    }
}

package io.warpline.executor;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.primitive.Buffer;
import io.warpline.problem.Problem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Runs a {@link Batch} of searches on a lane. The device sees only copies of the members' host memory, so a member
 * that is stopped leaves at the next checkpoint, and the pass goes on for the rest. Closing it frees what it allocated
 * and drains the lane.
 */
final class BatchRun implements Bindings, AutoCloseable {
    private final Lane lane;
    private final List<Task> tasks;
    private final BatchedSearch shared;
    private final Kernel kernel;
    private final Arena arena = Arena.ofConfined();
    private final List<Lane.Mark> marks = new ArrayList<>();
    private DeviceMemory packed = DeviceMemory.NONE;
    private DeviceMemory workspace = DeviceMemory.NONE;

    BatchRun(Lane lane, List<Task> tasks, BatchedSearch shared, Kernel kernel) {
        this.lane = lane;
        this.tasks = tasks;
        this.shared = shared;
        this.kernel = kernel;
    }

    /** The outcome of each member that has not been stopped. The others are done by the time this returns. */
    Map<Task, Outcome> execute() {
        long startedAt = System.nanoTime();
        kernel.load(); // nobody could know this batch's shape before it formed
        long compiledAt = System.nanoTime();
        MemorySegment staged = arena.allocate(shared.packedBytes);
        tasks.forEach(task -> stage(task, staged));
        checkpoint();

        Lane.Mark beforeUpload = mark();
        packed = lane.allocate(shared.packedBytes);
        workspace = lane.allocate(kernel.workspaceBytes());
        if (shared.uploadBytes > 0) {
            lane.upload(staged.asSlice(0, shared.uploadBytes), packed.slice(0, shared.uploadBytes));
        }
        Lane.Mark start = mark();
        Kernel ran = lane.run(kernel, this);
        Lane.Mark end = mark();
        end.await();
        checkpoint();

        long computedAt = System.nanoTime();
        MemorySegment outputs = staged.asSlice(shared.uploadBytes);
        lane.download(packed.slice(shared.uploadBytes, outputs.byteSize()), outputs);
        Map<Phase, Long> common = Map.of(
                Phase.UPLOAD, start.nanosSince(beforeUpload),
                Phase.COMPUTE, end.nanosSince(start),
                Phase.DOWNLOAD, System.nanoTime() - computedAt);

        Map<Task, Outcome> outcomes = new HashMap<>();
        for (Task task : tasks) {
            if (!task.done.isDone()) {
                Map<Phase, Long> nanos = new EnumMap<>(common);
                nanos.put(Phase.QUEUE, startedAt - task.queuedAt);
                nanos.put(Phase.COMPILE, task.compileNanos + compiledAt - startedAt);
                outcomes.put(task, deliver(task, staged, ran, nanos));
            }
        }
        return outcomes;
    }

    private void stage(Task task, MemorySegment staged) {
        task.control.start();
        task.invocation
                .uploads()
                .forEach((buffer, tensor) ->
                        staged.asSlice(shared.offset(task, buffer)).copyFrom(tensor.data()));
    }

    private Outcome deliver(Task task, MemorySegment staged, Kernel ran, Map<Phase, Long> nanos) {
        var program = task.plan.graph();
        program.results().forEach((name, view) -> {
            MemorySegment to = Objects.requireNonNull(task.results.get(name)).data();
            to.copyFrom(staged.asSlice(shared.offset(task, view.buffer()) + view.byteOffset(), to.byteSize()));
        });
        task.control.reach(program.steps().size());
        KernelRun run = KernelRun.of(
                ran, program.instructions().getFirst().stepIds(), Objects.requireNonNull(nanos.get(Phase.COMPUTE)));
        long uploaded = program.uploads().stream().mapToLong(Buffer::bytes).sum();
        return new Outcome(task.results, List.of(run), nanos, uploaded, List.of());
    }

    private Lane.Mark mark() {
        marks.add(lane.mark());
        return marks.getLast();
    }

    @Override
    public DeviceMemory memory(Buffer buffer) {
        return shared.memory(buffer, packed);
    }

    @Override
    public DeviceMemory workspace() {
        return workspace;
    }

    /** Ends each member that has been stopped, and throws only if none is left. */
    @Override
    public void checkpoint() {
        int left = tasks.size();
        for (Task task : tasks) {
            try {
                task.control.checkpoint();
            } catch (Problem stopped) {
                task.done.completeExceptionally(stopped);
                if (--left == 0) {
                    throw stopped;
                }
            }
        }
    }

    @Override
    public void close() {
        arena.close();
        for (DeviceMemory memory : List.of(packed, workspace)) {
            if (memory.bytes() > 0) {
                lane.free(memory);
            }
        }
        lane.drain();
        marks.forEach(Lane.Mark::close);
    }
}

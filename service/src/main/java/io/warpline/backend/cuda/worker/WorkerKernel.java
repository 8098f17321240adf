package io.warpline.backend.cuda.worker;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.backend.cuda.driver.Context;
import io.warpline.backend.cuda.driver.GpuStream;
import io.warpline.backend.cuda.worker.child.Session;
import io.warpline.primitive.UserKernel;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelReport;
import io.warpline.primitive.user.LaunchOptions.Check;
import java.util.List;
import java.util.Optional;

/** A user's kernel as a GPU has selected it. It keeps no compiled code, since a cached plan may keep it for long. */
public final class WorkerKernel implements Kernel {
    private record Ran(String name, Optional<Geometry> geometry, Optional<KernelReport> report) implements Kernel {}

    /** The driver may round a stack up from the size that the compiler reports. */
    private static final int STACK_MARGIN = 256;

    private final UserKernel launch;
    private final CudaWorkers workers;
    private final List<UserKernel.Pointer> buffers;
    private final GuardedLayout layout;

    /** The most local memory that a thread may have, which is known once the kernel is compiled. */
    private volatile int localBytes = Session.STACK_BYTES;

    WorkerKernel(UserKernel launch, CudaWorkers workers) {
        this.launch = launch;
        this.workers = workers;
        this.buffers = launch.arguments().stream()
                .filter(UserKernel.Pointer.class::isInstance)
                .map(UserKernel.Pointer.class::cast)
                .toList();
        this.layout = new GuardedLayout(buffers);
    }

    @Override
    public String name() {
        return UserKernel.NAME;
    }

    @Override
    public Optional<Geometry> geometry() {
        return Optional.of(
                new Geometry(launch.options().grid(), launch.options().block()));
    }

    @Override
    public Optional<WorkerNeed> workerNeed() {
        long ownArena = layout.bytes() > Worker.STANDING_ARENA_BYTES ? Context.exportedSize(layout.bytes()) : 0;
        return Optional.of(new WorkerNeed(
                launch.tenant(), ownArena + workersOwnBytes(), launch.options().check() == null));
    }

    /** What the worker itself allocates for this launch: larger stacks, and under a sanitizer its records and its buffers. */
    private long workersOwnBytes() {
        Check check = launch.options().check();
        long stacks = localBytes > Session.STACK_BYTES ? workers.limits.localBytes(localBytes) : 0;
        long bytes = stacks + (check == null ? 0 : Sanitizer.DEVICE_BYTES);
        if (check == Check.MEMCHECK) {
            for (UserKernel.Pointer buffer : buffers) {
                bytes += Context.exportedSize(buffer.bytes() + GuardedLayout.GUARD_BYTES);
            }
        }
        return bytes;
    }

    @Override
    public void load() {
        load(() -> {});
    }

    @Override
    public void load(Runnable checkpoint) {
        int spillBytes = workers.compile(launch, checkpoint).spillBytes();
        localBytes = Math.max(Session.STACK_BYTES, spillBytes + STACK_MARGIN);
    }

    /**
     * Runs the kernel in its tenant's worker, and waits for it. Its outputs are then on their way in the lane.
     *
     * @param stream the lane's own
     * @return a kernel that has the report
     */
    public Kernel run(Lane lane, GpuStream stream, Bindings bindings) {
        CompiledKernel compiled = workers.compile(launch, bindings::checkpoint);
        Check check = launch.options().check();
        Worker worker = check == null
                ? workers.standing(launch.tenant(), bindings::checkpoint)
                : workers.sanitized(launch.tenant(), check, bindings::checkpoint);
        try {
            long ownBytes = workersOwnBytes();
            if (ownBytes > 0) {
                workers.context.makeRoom(ownBytes);
            }
            int module = worker.load(launch.code(), compiled, bindings::checkpoint);
            KernelReport report = worker.withArena(layout.bytes(), bindings::checkpoint, arena -> {
                ArenaCopies copies = new ArenaCopies(buffers, layout, arena.memory(), lane, stream, bindings);
                return new WorkerLaunch(launch, compiled, worker, copies, bindings)
                        .run(module, arena.id(), localBytes, workers.limits);
            });
            return new Ran(name(), geometry(), Optional.of(report));
        } finally {
            if (check != null) {
                worker.kill();
            }
        }
    }
}

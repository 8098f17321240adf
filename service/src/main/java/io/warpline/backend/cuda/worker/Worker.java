package io.warpline.backend.cuda.worker;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.driver.Context;
import io.warpline.backend.cuda.worker.child.Reply;
import io.warpline.backend.cuda.worker.child.Request;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One worker process, with the arenas that the service shares with it and the modules that it has loaded. One thread uses it at a
 * time. If the process fails or its job is stopped, a method throws, and the process has ended.
 */
final class Worker implements AutoCloseable {
    /** A launch whose buffers fit in this much allocates nothing. */
    static final long STANDING_ARENA_BYTES = 32 << 20;
    /** The most that the loaded modules take together, for their code and their {@code __device__} variables. */
    static final long MODULE_BYTES = 64 << 20;

    private static final int MAX_MODULES = 32;

    /** Device memory that both processes have mapped. The service allocates it, so the worker sees nothing else of the service's. */
    record SharedArena(int id, DeviceMemory memory) {}

    private record Module(int id, long bytes) {}

    private final WorkerProcess process;
    private final Context context;
    private final List<SharedArena> arenas = new ArrayList<>();
    /** The least recently used comes first. */
    private final SequencedMap<KernelCode, Module> modules = new LinkedHashMap<>();

    private @Nullable SharedArena standing;
    private int lastId;

    Worker(WorkerProcess process, Context context) {
        this.process = process;
        this.context = context;
    }

    /** Waits until the process has its CUDA context. */
    void start(int ordinal, Runnable checkpoint) {
        tell(new Request.Start(ordinal), checkpoint);
    }

    boolean isRunning() {
        return process.isRunning();
    }

    /** Does some work with an arena of at least this size, which holds zeros or this worker's earlier arguments. */
    <T> T withArena(long bytes, Runnable checkpoint, Function<SharedArena, T> work) {
        if (bytes <= STANDING_ARENA_BYTES) {
            if (standing == null) {
                standing = open(STANDING_ARENA_BYTES, checkpoint);
            }
            return work.apply(standing);
        }
        SharedArena own = open(bytes, checkpoint);
        try {
            return work.apply(own);
        } finally {
            if (process.isRunning()) {
                tell(new Request.CloseArena(own.id), checkpoint);
            }
            if (!process.isRunning()) {
                process.kill(); // It may be dying still.
            }
            arenas.remove(own);
            context.freeExported(own.memory);
        }
    }

    private SharedArena open(long bytes, Runnable checkpoint) {
        Context.Exported exported = context.export(bytes);
        SharedArena arena = new SharedArena(++lastId, exported.memory());
        arenas.add(arena);
        tell(new Request.OpenArena(arena.id, exported.handle()), checkpoint);
        return arena;
    }

    /** Loads a kernel unless it is loaded, and gives its module's number. */
    int load(KernelCode code, CompiledKernel compiled, Runnable checkpoint) {
        Module module = modules.get(code);
        if (module == null) {
            module = new Module(++lastId, ModuleSize.of(compiled.image()));
            while (modules.size() >= MAX_MODULES || loadedBytes() + module.bytes > MODULE_BYTES) {
                tell(new Request.Unload(modules.pollFirstEntry().getValue().id), checkpoint);
            }
            tell(new Request.Load(module.id, compiled.symbol(), compiled.image()), checkpoint);
        }
        modules.putLast(code, module);
        return module.id;
    }

    private long loadedBytes() {
        return modules.values().stream().mapToLong(Module::bytes).sum();
    }

    /** Leaves the process running whatever the reply, since a sanitizer has yet to report. */
    Reply launch(Request.Launch launch, Runnable checkpoint) {
        return process.ask(launch, checkpoint);
    }

    private void tell(Request request, Runnable checkpoint) {
        Reply reply = process.ask(request, checkpoint);
        if (!(reply instanceof Reply.Done)) {
            process.kill();
            throw Failures.ofSetUp(reply);
        }
    }

    /** See {@link WorkerProcess#finish}. */
    String finish(Runnable checkpoint) {
        return process.finish(checkpoint);
    }

    /** Ends the process, and leaves the arenas to {@link #close}, since freeing waits for other jobs' kernels. */
    void kill() {
        process.kill();
    }

    /** Exported memory may be freed only when no other process has it mapped. */
    @Override
    public void close() {
        process.kill();
        while (!arenas.isEmpty()) {
            context.freeExported(arenas.removeLast().memory);
        }
    }
}

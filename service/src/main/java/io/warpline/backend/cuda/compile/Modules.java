package io.warpline.backend.cuda.compile;

import io.warpline.backend.LoadedKernel;
import io.warpline.backend.cuda.driver.Attribute;
import io.warpline.backend.cuda.driver.Context;
import io.warpline.backend.cuda.driver.Gpu;
import io.warpline.backend.cuda.driver.GpuFunction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** The cache of kernel variants that are loaded on one GPU, each as a CUDA module. Any platform thread may use it. */
public final class Modules {
    private static final int CAPACITY = 1024;
    private static final int WARP = 32;

    private record Loaded(GpuFunction function, LoadedKernel description) {}

    private final Context context;
    private final Compiler compiler;
    private final Cubins cubins;
    private final int warpsPerMultiprocessor;
    private final PinningCache<Program, Loaded> loaded =
            new PinningCache<>(CAPACITY, this::compileAndLoad, this::unload);

    public Modules(Gpu gpu, Context context, Compiler compiler, Cubins cubins) {
        this.context = context;
        this.compiler = compiler;
        this.cubins = cubins;
        this.warpsPerMultiprocessor = gpu.get(Attribute.MAX_THREADS_PER_MULTIPROCESSOR) / WARP;
    }

    /** Loads those of the programs that are missing, and compiles them side by side. */
    public void load(List<Program> programs) {
        List<Program> missing = new ArrayList<>(programs);
        missing.removeIf(loaded::has);
        if (!missing.isEmpty()) {
            missing.parallelStream().forEach(program -> loaded.use(program, _ -> {}));
        }
    }

    /** Loads the program if need be, and keeps it loaded until whatever {@code launch} puts in a stream has run. */
    public void use(Program program, Consumer<GpuFunction> launch) {
        loaded.use(program, it -> launch.accept(it.function));
    }

    /** Loads the program if need be. */
    public LoadedKernel describe(Program program) {
        List<LoadedKernel> found = new ArrayList<>();
        loaded.use(program, it -> found.add(it.description));
        return found.getFirst();
    }

    public List<LoadedKernel> describe() {
        return loaded.values().stream()
                .map(Loaded::description)
                .sorted(Comparator.comparing(LoadedKernel::name).thenComparing(LoadedKernel::variant))
                .toList();
    }

    private Loaded compileAndLoad(Program program) {
        byte[] cubin = cubins.of(compiler.source(program), compiler.nvrtc());
        return context.call(() -> {
            GpuFunction function = new GpuFunction(cubin, program.name(), program.dynamicSharedBytes());
            int warps = function.residentBlocks(program.threads()) * Math.ceilDiv(program.threads(), WARP);
            return new Loaded(
                    function,
                    new LoadedKernel(
                            program.name(),
                            program.variant().summary(),
                            function.registers(),
                            function.sharedBytes(),
                            function.localBytes(),
                            program.threads(),
                            (double) warps / warpsPerMultiprocessor));
        });
    }

    private void unload(List<Loaded> evicted) {
        context.synchronize();
        context.call(() -> {
            evicted.forEach(it -> it.function.unload());
            return evicted;
        });
    }
}

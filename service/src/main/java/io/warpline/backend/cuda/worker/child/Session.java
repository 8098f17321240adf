package io.warpline.backend.cuda.worker.child;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A worker's CUDA context, with the arenas that it has mapped and the modules that it has loaded. */
public final class Session {
    /** The local memory that a context always keeps for each thread that the GPU can hold. This is the driver's default. */
    public static final int STACK_BYTES = 1 << 10;

    static final int LIMIT_STACK_SIZE = 0;
    private static final int LIMIT_PRINTF_FIFO_SIZE = 1;
    private static final int LIMIT_MALLOC_HEAP_SIZE = 2;
    private static final long PRINTF_BYTES = 4 << 20;
    private static final long HEAP_BYTES = 8 << 20;
    private static final int DEVICE_CLUSTER_LAUNCH = 120;

    private record Module(long handle, long function) {}

    private final DriverCalls driver;
    private final CapturedOutput printed;
    private final Map<Integer, Long> arenas = new HashMap<>();
    private final Map<Integer, Module> modules = new HashMap<>();
    private @Nullable TimedLauncher launcher;
    private int device;

    Session(DriverCalls driver, CapturedOutput printed) {
        this.driver = driver;
        this.printed = printed;
    }

    Reply perform(Request request) {
        try (Arena host = Arena.ofConfined()) {
            switch (request) {
                case Request.Start start -> start(start.ordinal());
                case Request.OpenArena open ->
                    arenas.put(open.arena(), driver.openExported(host.allocateFrom(JAVA_BYTE, open.handle())));
                case Request.CloseArena close ->
                    driver.call("cuIpcCloseMemHandle", Objects.requireNonNull(arenas.remove(close.arena())));
                case Request.Load load -> {
                    long module = driver.getLong("cuModuleLoadData", host.allocateFrom(JAVA_BYTE, load.image()));
                    long function = driver.getLong("cuModuleGetFunction", module, host.allocateFrom(load.symbol()));
                    modules.put(load.module(), new Module(module, function));
                }
                case Request.Unload unload ->
                    driver.call("cuModuleUnload", Objects.requireNonNull(modules.remove(unload.module())).handle);
                case Request.Launch launch -> {
                    long function = Objects.requireNonNull(modules.get(launch.module())).function;
                    long arena = Objects.requireNonNull(arenas.get(launch.arena()));
                    return Objects.requireNonNull(launcher).launch(launch, function, arena, host);
                }
            }
        }
        return new Reply.Done();
    }

    /** The limits are set, and not left to the driver, because the device's budget counts on them. */
    private void start(int ordinal) {
        driver.call("cuInit", 0);
        device = driver.getInt("cuDeviceGet", ordinal);
        driver.call("cuCtxSetCurrent", driver.getLong("cuDevicePrimaryCtxRetain", device));
        driver.call("cuCtxSetLimit", LIMIT_STACK_SIZE, (long) STACK_BYTES);
        driver.call("cuCtxSetLimit", LIMIT_PRINTF_FIFO_SIZE, PRINTF_BYTES);
        driver.call("cuCtxSetLimit", LIMIT_MALLOC_HEAP_SIZE, HEAP_BYTES);
        boolean hasClusters = driver.getInt("cuDeviceGetAttribute", DEVICE_CLUSTER_LAUNCH, device) != 0;
        launcher = new TimedLauncher(driver, printed, hasClusters);
    }

    /** Ends the context in good order, so that a sanitizer sees its end. Other workers are simply killed. */
    void close() {
        if (launcher != null) {
            driver.call("cuDevicePrimaryCtxRelease_v2", device);
        }
    }
}

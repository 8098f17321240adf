package io.warpline.backend.cuda.worker.child;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.cuda.driver.LaunchConfig;
import io.warpline.backend.cuda.worker.child.Reply.Limit;
import io.warpline.backend.cuda.worker.child.Reply.Refused;
import io.warpline.backend.cuda.worker.child.Request.Launch;
import io.warpline.backend.cuda.worker.child.Request.Range;
import io.warpline.backend.cuda.worker.child.Request.Value;
import io.warpline.primitive.Dim3;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Checks a launch against what the driver says of its kernel, runs it, and times it. The two events and the kernel between them
 * go to the GPU as one CUDA graph, so that no delay of the host's falls between the events.
 */
final class TimedLauncher {
    // From cuda.h's CUfunction_attribute.
    private static final int MAX_THREADS_PER_BLOCK = 0;
    private static final int LOCAL_SIZE_BYTES = 3;
    private static final int MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
    private static final int REQUIRED_CLUSTER_WIDTH = 11;
    private static final int REQUIRED_CLUSTER_HEIGHT = 12;
    private static final int REQUIRED_CLUSTER_DEPTH = 13;
    private static final int NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14;

    private static final int STREAM_NON_BLOCKING = 1;
    private static final int CAPTURE_RELAXED = 2;
    /** CU_EVENT_RECORD_EXTERNAL, which makes a node of the event. */
    private static final int AS_NODE = 1;

    private static final int PORTABLE_CLUSTER_SIZE = 8;

    private final DriverCalls driver;
    private final CapturedOutput printed;
    private final boolean hasClusters;
    private final long stream;
    private final long start;
    private final long end;

    TimedLauncher(DriverCalls driver, CapturedOutput printed, boolean hasClusters) {
        this.driver = driver;
        this.printed = printed;
        this.hasClusters = hasClusters;
        stream = driver.getLong("cuStreamCreate", STREAM_NON_BLOCKING);
        start = driver.getLong("cuEventCreate", 0);
        end = driver.getLong("cuEventCreate", 0);
    }

    /** @param host holds the launch's structs */
    Reply launch(Launch launch, long function, long arena, Arena host) {
        int threads = (int) launch.block().count();
        int maxThreads = attribute(function, MAX_THREADS_PER_BLOCK);
        if (threads > maxThreads) {
            return new Refused(Limit.THREADS_PER_BLOCK, maxThreads);
        }
        int localBytes = attribute(function, LOCAL_SIZE_BYTES);
        if (localBytes > launch.localBytes()) {
            return new Refused(Limit.LOCAL_BYTES, launch.localBytes());
        }
        if (launch.sharedBytes() > 0) {
            driver.call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_SIZE_BYTES, launch.sharedBytes());
        }
        MemorySegment config =
                LaunchConfig.of(host, launch.grid(), launch.block(), launch.cluster(), launch.sharedBytes(), stream);
        Refused refusal = hasClusters ? checkCluster(launch, function, config) : null;
        if (refusal != null) {
            return refusal;
        }
        int residentBlocks = driver.getInt(
                "cuOccupancyMaxActiveBlocksPerMultiprocessor", function, threads, (long) launch.sharedBytes());

        long[] values = place(launch, arena);
        long nanos = run(function, config, pointersTo(values, host), host);
        takeBack(launch, arena, values);
        if (localBytes > Session.STACK_BYTES) { // The driver has enlarged every thread's stack, and would keep it so.
            driver.call("cuCtxSetLimit", Session.LIMIT_STACK_SIZE, (long) Session.STACK_BYTES);
        }
        return new Reply.Launched(nanos, residentBlocks, printed.take());
    }

    private @Nullable Refused checkCluster(Launch launch, long function, MemorySegment config) {
        Dim3 fixed = new Dim3(
                attribute(function, REQUIRED_CLUSTER_WIDTH),
                attribute(function, REQUIRED_CLUSTER_HEIGHT),
                attribute(function, REQUIRED_CLUSTER_DEPTH));
        if (fixed.count() > 0 && !suits(launch, fixed)) {
            return new Refused(Limit.FIXED_CLUSTER, (int) fixed.count());
        }
        long blocks = Math.max(fixed.count(), launch.cluster().count());
        if (blocks == 1) {
            return null;
        }
        if (blocks > PORTABLE_CLUSTER_SIZE) {
            driver.call("cuFuncSetAttribute", function, NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
        }
        int most = driver.getInt("cuOccupancyMaxPotentialClusterSize", function, config);
        return blocks > most ? new Refused(Limit.BLOCKS_PER_CLUSTER, most) : null;
    }

    private static boolean suits(Launch launch, Dim3 fixed) {
        Dim3 grid = launch.grid();
        return (launch.cluster().count() == 1 || launch.cluster().equals(fixed))
                && grid.x() % fixed.x() == 0
                && grid.y() % fixed.y() == 0
                && grid.z() % fixed.z() == 0;
    }

    private int attribute(long function, int which) {
        return driver.getInt("cuFuncGetAttribute", which, function);
    }

    /** Gives each argument's value. */
    private long[] place(Launch launch, long arena) {
        long[] values = new long[launch.parameters().size()];
        for (int index = 0; index < values.length; index++) {
            values[index] = switch (launch.parameters().get(index)) {
                case Value value -> value.bits();
                case Range range when launch.separateBuffers() -> copyOut(range, arena);
                case Range range -> arena + range.offset();
            };
        }
        return values;
    }

    /** Copies a buffer to an allocation of its own. An empty one is a null pointer. */
    private long copyOut(Range range, long arena) {
        if (range.bytes() == 0) {
            return 0;
        }
        long own = driver.getLong("cuMemAlloc_v2", range.bytes());
        driver.call("cuMemcpyDtoDAsync_v2", own, arena + range.offset(), range.bytes(), stream);
        return own;
    }

    /** Copies separate buffers back to the arena, and frees them. */
    private void takeBack(Launch launch, long arena, long[] values) {
        for (int index = 0; launch.separateBuffers() && index < values.length; index++) {
            if (launch.parameters().get(index) instanceof Range range && range.bytes() > 0) {
                driver.call("cuMemcpyDtoDAsync_v2", arena + range.offset(), values[index], range.bytes(), stream);
                driver.call("cuStreamSynchronize", stream);
                driver.call("cuMemFree_v2", values[index]);
            }
        }
    }

    /** The array of pointers from which the driver reads a kernel's arguments. */
    private static MemorySegment pointersTo(long[] values, Arena host) {
        long first = host.allocateFrom(JAVA_LONG, values).address();
        MemorySegment pointers = host.allocate(JAVA_LONG, values.length);
        for (int index = 0; index < values.length; index++) {
            pointers.setAtIndex(JAVA_LONG, index, first + (long) index * Long.BYTES);
        }
        return pointers;
    }

    private long run(long function, MemorySegment config, MemorySegment arguments, Arena host) {
        driver.call("cuStreamBeginCapture_v2", stream, CAPTURE_RELAXED);
        driver.call("cuEventRecordWithFlags", start, stream, AS_NODE);
        driver.call("cuLaunchKernelEx", config, function, arguments, 0L);
        driver.call("cuEventRecordWithFlags", end, stream, AS_NODE);
        MemorySegment captured = host.allocate(JAVA_LONG);
        driver.call("cuStreamEndCapture", stream, captured);
        long graph = captured.get(JAVA_LONG, 0);
        long instance = driver.getLong("cuGraphInstantiateWithFlags", graph, 0L);
        driver.call("cuGraphLaunch", instance, stream);
        driver.call("cuStreamSynchronize", stream); // This also makes the driver write out what the kernel printed.
        driver.call("cuGraphExecDestroy", instance);
        driver.call("cuGraphDestroy", graph);
        float millis = Float.intBitsToFloat(driver.getInt("cuEventElapsedTime", start, end));
        return Math.round(millis * 1e6);
    }
}

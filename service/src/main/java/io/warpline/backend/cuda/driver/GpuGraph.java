package io.warpline.backend.cuda.driver;

import static io.warpline.backend.cuda.driver.Status.check;
import static io.warpline.backend.cuda.driver.Status.checkRelease;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;

/** An executable CUDA graph, captured from a stream, and launched in that stream. */
public final class GpuGraph implements AutoCloseable {
    /** CU_STREAM_CAPTURE_MODE_RELAXED, which forbids nothing to other threads and lets cuBLAS load its kernels. */
    private static final int RELAXED = 2;

    /** CU_EVENT_RECORD_EXTERNAL, which makes a node of the event. Without it the event only orders the capture. */
    private static final int AS_NODE = 1;

    /** What the work that is being captured can add to the graph, beside the calls that it makes on the stream. */
    public interface Capture {
        /** Has every launch of the graph record the event at this point. */
        void record(Event event);
    }

    /** The driver's functions for stream capture and CUDA graphs. Each handle is passed as a long. */
    record Calls(
            Library.Function beginCapture,
            Library.Function endCapture,
            Library.Function recordEvent,
            Library.Function instantiate,
            Library.Function launch,
            Library.Function destroy,
            Library.Function destroyInstance) {

        static Calls bind(Library driver) {
            return new Calls(
                    driver.bind("cuStreamBeginCapture_v2", JAVA_LONG, JAVA_INT),
                    driver.bind("cuStreamEndCapture", JAVA_LONG, ADDRESS),
                    driver.bind("cuEventRecordWithFlags", JAVA_LONG, JAVA_LONG, JAVA_INT),
                    driver.bind("cuGraphInstantiateWithFlags", ADDRESS, JAVA_LONG, JAVA_LONG),
                    driver.bind("cuGraphLaunch", JAVA_LONG, JAVA_LONG),
                    driver.bind("cuGraphDestroy", JAVA_LONG),
                    driver.bind("cuGraphExecDestroy", JAVA_LONG));
        }
    }

    private final Calls calls;
    private final long stream;
    private final long instance;

    private GpuGraph(Calls calls, long stream, long instance) {
        this.calls = calls;
        this.stream = stream;
        this.instance = instance;
    }

    /**
     * Captures what {@code work} puts in a stream, and runs none of it.
     *
     * @return nothing if the context cannot have a capture just now, in which case {@code work} was not called
     */
    public static Optional<GpuGraph> capture(Context context, GpuStream from, Consumer<Capture> work) {
        Calls calls = context.graphCalls();
        long stream = Pointers.addressOf(from.handle);
        Lock capturing = context.captureLock();
        if (!capturing.tryLock()) {
            return Optional.empty();
        }
        long graph;
        try {
            graph = captureGraph(calls, stream, work);
        } finally {
            capturing.unlock();
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment instance = arena.allocate(JAVA_LONG);
            check(calls.instantiate().call(instance, graph, 0L), "cuGraphInstantiateWithFlags");
            return Optional.of(new GpuGraph(calls, stream, instance.get(JAVA_LONG, 0)));
        } finally {
            checkRelease(calls.destroy().call(graph), "cuGraphDestroy");
        }
    }

    /** The capture ends whatever happens, or the stream would run nothing ever again. */
    private static long captureGraph(Calls calls, long stream, Consumer<Capture> work) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment graph = arena.allocate(JAVA_LONG);
            check(calls.beginCapture().call(stream, RELAXED), "cuStreamBeginCapture");
            try {
                work.accept(event ->
                        check(calls.recordEvent().call(event.address(), stream, AS_NODE), "cuEventRecordWithFlags"));
            } catch (RuntimeException | Error failure) {
                if (calls.endCapture().call(stream, graph) == 0) {
                    var _ = calls.destroy().call(graph.get(JAVA_LONG, 0));
                }
                throw failure;
            }
            check(calls.endCapture().call(stream, graph), "cuStreamEndCapture");
            return graph.get(JAVA_LONG, 0);
        }
    }

    public void launch() {
        check(calls.launch().call(instance, stream), "cuGraphLaunch");
    }

    @Override
    public void close() {
        checkRelease(calls.destroyInstance().call(instance), "cuGraphExecDestroy");
    }
}

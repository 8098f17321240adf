package io.warpline.backend.cuda;

import io.warpline.backend.Recording;
import io.warpline.backend.cuda.compile.Modules;
import io.warpline.backend.cuda.driver.Context;
import io.warpline.backend.cuda.driver.Event;
import io.warpline.backend.cuda.driver.GpuGraph;
import io.warpline.backend.cuda.driver.GpuStream;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Kernels as a CUDA graph.
 *
 * @param events if it is timed, one before each kernel and one after the last
 * @param modules the code that the graph's nodes refer to, which must stay loaded
 */
record CudaRecording(GpuGraph graph, List<Event> events, Modules.Retained modules) implements Recording {
    /** Captures what the kernels put in a lane's stream. It gives nothing if the context cannot have a capture just now. */
    static Optional<Recording> capture(
            Context context,
            GpuStream stream,
            Launcher launcher,
            Modules modules,
            List<BoundKernel> kernels,
            boolean timed) {
        // Loading a module may unload others and so wait for the whole context, which must not happen in a capture.
        Modules.Retained retained = modules.retain(kernels.stream()
                .map(CudaRecording::kernelOf)
                .distinct()
                .flatMap(kernel -> kernel.variants().stream())
                .distinct()
                .toList());
        List<Event> events = new ArrayList<>();
        Optional<GpuGraph> graph = Optional.empty();
        try {
            while (timed && events.size() <= kernels.size()) {
                events.add(Event.timed());
            }
            graph = GpuGraph.capture(context, stream, capture -> {
                for (int i = 0; i < kernels.size(); i++) {
                    if (timed) {
                        capture.record(events.get(i));
                    }
                    var _ = kernelOf(kernels.get(i))
                            .run(launcher, kernels.get(i).bindings());
                }
                if (timed) {
                    capture.record(events.getLast());
                }
            });
            return graph.map(it -> new CudaRecording(it, events, retained));
        } finally {
            if (graph.isEmpty()) {
                events.forEach(Event::close);
                retained.close();
            }
        }
    }

    private static CudaKernel kernelOf(BoundKernel bound) {
        return ((SelectedKernel) bound.kernel()).kernel();
    }

    @Override
    public void replay() {
        graph.launch();
    }

    @Override
    public long nanosOf(int kernel) {
        return events.get(kernel + 1).nanosSince(events.get(kernel));
    }

    @Override
    public void close() {
        graph.close();
        events.forEach(Event::close);
        modules.close();
    }
}

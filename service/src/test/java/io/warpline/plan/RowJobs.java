package io.warpline.plan;

import io.warpline.backend.cpu.CpuDevices;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;

/** Plans jobs over a matrix {@code x} and a vector {@code g} of a row's length, both in memory. */
public final class RowJobs {
    public static final List<String> SOFTMAX = List.of("{'id': 'y', 'op': 'softmax', 'x': 'x'}");
    public static final List<String> NORMALIZE = List.of("{'id': 'y', 'op': 'normalize', 'x': 'x'}");
    public static final List<String> LAYER_NORM = List.of(
            "{'id': 'mean', 'op': 'mean', 'x': 'x', 'axis': -1, 'keepdims': true}",
            "{'id': 'std', 'op': 'std', 'x': 'x', 'axis': -1, 'keepdims': true}",
            "{'id': 'centred', 'op': 'subtract', 'a': 'x', 'b': 'mean'}",
            "{'id': 'unit', 'op': 'divide', 'a': 'centred', 'b': 'std'}",
            "{'id': 'y', 'op': 'multiply', 'a': 'unit', 'b': 'g'}");

    private RowJobs() {}

    /** The plan for the CPU. It leaves out the launches that prepare {@code x} and {@code g}. */
    public static List<Plan.PlannedKernel> kernels(DType type, long rows, long length, List<String> steps) {
        String filled = "{'id': '%s0', 'op': 'full', 'shape': %s, 'value': 1, 'dtype': '%s'},"
                + "{'id': '%1$s', 'op': 'slice', 'x': '%1$s0', 'axis': 0}";
        List<String> all = new ArrayList<>(List.of(
                filled.formatted("x", List.of(rows, length), type),
                filled.formatted("g", List.of(length), type),
                // A scan ends any chain, so the filling joins none.
                "{'id': 'apart', 'op': 'cumsum', 'x': 'g'}"));
        all.addAll(steps);
        Graph graph = Graphs.plan("{'steps': [" + String.join(",", all) + "], 'outputs': ['apart', 'y']}")
                .graph();
        List<Plan.PlannedKernel> launches =
                Plan.of(graph, CpuDevices.open(1).getFirst(), 0).kernels();
        return launches.subList(3, launches.size());
    }
}

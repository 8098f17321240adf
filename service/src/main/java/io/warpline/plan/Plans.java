package io.warpline.plan;

import io.warpline.backend.Device;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A graph, and its plan for each device that it has been fitted to. Any thread may use it. */
public final class Plans {
    private final Graph graph;
    private final boolean cached;
    private final Map<Device, Plan> byDevice = new ConcurrentHashMap<>(2);

    private Plans(Graph graph, boolean cached) {
        this.graph = graph;
        this.cached = cached;
    }

    static Plans forOneJob(Graph graph) {
        return new Plans(graph, false);
    }

    public static Plans forCache(Graph graph) {
        return new Plans(graph, true);
    }

    public Graph graph() {
        return graph;
    }

    /** Whether later jobs can have the same plans, so that it pays to record them. */
    public boolean areCached() {
        return cached;
    }

    /**
     * The plan for a device, which is made the first time.
     *
     * @param arenaLimit as for {@link Plan#of}; it is the same in every call for one device
     */
    public Plan on(Device device, long arenaLimit) {
        Plan known = byDevice.get(device);
        return known != null ? known : byDevice.computeIfAbsent(device, _ -> Plan.of(graph, device, arenaLimit));
    }
}

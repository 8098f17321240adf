package io.warpline.monitor;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.DeviceStatus;
import io.warpline.executor.ExecutorPool;
import io.warpline.memory.HostMemory;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.springframework.stereotype.Component;

/** The queues and the memory budgets, read at each scrape. */
@Component
class LoadMetrics implements MeterBinder {
    private record Level(String name, String help, ToDoubleFunction<DeviceStatus> value) {}

    private static final List<Level> LEVELS = List.of(
            new Level("warpline.device.up", "1, or 0 once the device is lost", status -> status.lost() ? 0 : 1),
            new Level("warpline.device.lanes", "Jobs that can run at once", DeviceStatus::lanes),
            new Level("warpline.device.running.jobs", "Jobs on a lane", DeviceStatus::runningJobs),
            new Level(
                    "warpline.device.waiting.jobs",
                    "Jobs that wait for a lane or for memory",
                    DeviceStatus::waitingJobs),
            new Level("warpline.device.memory.budget.bytes", "Memory that jobs and stored tensors may hold", status ->
                    (double) status.budgetBytes()),
            new Level("warpline.device.memory.used.bytes", "Memory that running jobs and stored tensors hold", status ->
                    (double) status.usedBytes()),
            new Level("warpline.device.memory.resident.bytes", "Memory that stored tensors hold", status ->
                    (double) status.residentBytes()));

    private final ExecutorPool pool;
    private final HostMemory hostMemory;

    LoadMetrics(ExecutorPool pool, HostMemory hostMemory) {
        this.pool = pool;
        this.hostMemory = hostMemory;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        for (DeviceExecutor executor : pool.executors()) {
            for (Level level : LEVELS) {
                Gauge.builder(level.name(), () -> level.value().applyAsDouble(executor.status()))
                        .description(level.help())
                        .tag("device", executor.device().id())
                        .register(registry);
            }
        }
        Gauge.builder("warpline.host.memory.budget.bytes", hostMemory::budgetBytes)
                .description("Host memory that bodies and replies may hold")
                .register(registry);
        Gauge.builder("warpline.host.memory.used.bytes", hostMemory::usedBytes)
                .description("Host memory that bodies and replies hold")
                .register(registry);
    }
}

package io.warpline.monitor;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.warpline.backend.Device;
import io.warpline.backend.Readings;
import io.warpline.backend.Readings.Sensor;
import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.ExecutorPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.springframework.stereotype.Component;

/** The GPUs' readings under dcgm-exporter's names and labels, so that its dashboards and alerts work unchanged. */
@Component
class GpuMetrics implements ScrapeCollector {
    /** InetAddress would ask DNS for it, and could hold up a scrape. */
    private static final Path HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    private final ExecutorPool pool;

    GpuMetrics(ExecutorPool pool) {
        this.pool = pool;
    }

    @Override
    public MetricSnapshots collect() {
        // MIG slices of one card may give the same labels, and a repeated series would fail the whole scrape.
        Map<Labels, Readings> cards = new LinkedHashMap<>();
        for (DeviceExecutor executor : pool.executors()) {
            Device device = executor.device();
            device.readings().ifPresent(readings -> cards.putIfAbsent(labels(device, readings), readings));
        }
        Map<Sensor, GaugeSnapshot.Builder> gauges = new EnumMap<>(Sensor.class);
        cards.forEach((labels, readings) -> readings.values()
                .forEach((sensor, value) -> gauges.computeIfAbsent(sensor, GpuMetrics::gauge)
                        .dataPoint(GaugeDataPointSnapshot.builder()
                                .labels(labels)
                                .value(value)
                                .build())));
        MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
        gauges.values().forEach(gauge -> snapshots.metricSnapshot(gauge.build()));
        return snapshots.build();
    }

    /** Energy is a gauge too, because a counter's name would get {@code _total}. */
    private static GaugeSnapshot.Builder gauge(Sensor sensor) {
        SensorNames names = SensorNames.of(sensor);
        return GaugeSnapshot.builder().name(names.metric()).help(names.help());
    }

    private static Labels labels(Device device, Readings readings) {
        return Labels.builder()
                .label("gpu", Integer.toString(readings.index()))
                .label("UUID", readings.uuid())
                .label("pci_bus_id", readings.pciBusId())
                .label("device", readings.node())
                .label("modelName", device.name())
                .label("hostname", hostName())
                .build();
    }

    private static String hostName() {
        return Uncheck.get(() -> Files.readString(HOST_NAME).strip());
    }
}

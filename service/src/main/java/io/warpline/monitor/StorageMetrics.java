package io.warpline.monitor;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.warpline.job.BackgroundJobs;
import io.warpline.job.QueueStatus;
import io.warpline.store.Storage;
import io.warpline.store.scratch.ScratchSpace;
import io.warpline.store.tensor.Quota;
import io.warpline.store.tensor.ScratchStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** The background jobs and each tenant's storage, read from the database at each scrape. A cluster shares these, but for scratch tensors. */
@Component
class StorageMetrics implements ScrapeCollector {
    private record Reading(QueueStatus queue, Map<String, Long> heldBytes) {}

    private final Storage storage;
    private final TenantNames tenants;
    private final BoundedRead<Reading> reading;

    StorageMetrics(Storage storage, BackgroundJobs jobs, TenantNames tenants) {
        this.storage = storage;
        this.tenants = tenants;
        reading = new BoundedRead<>(() -> new Reading(jobs.queueStatus(), storage.heldByEach()));
    }

    @Override
    public MetricSnapshots collect() {
        Optional<Reading> found = reading.get();
        List<MetricSnapshot> gauges = new ArrayList<>();
        gauges.add(gauge("warpline_database_up", "1 if the database answered this scrape", found.isPresent() ? 1 : 0));
        gauges.addAll(describe(storage.scratch()));
        found.ifPresent(read -> {
            gauges.addAll(describe(read.queue));
            gauges.addAll(describe(read.heldBytes));
        });
        return new MetricSnapshots(gauges);
    }

    private static List<GaugeSnapshot> describe(ScratchStore scratch) {
        ScratchSpace space = scratch.space();
        return List.of(
                gauge("warpline_scratch_tensors", "The scratch tensors of this instance", (double) scratch.count()),
                gauge(
                        "warpline_scratch_bytes",
                        "What they take of host memory and of the disk",
                        "place",
                        Map.of("memory", space.memoryBytes(), "disk", space.diskBytes())));
    }

    private static List<GaugeSnapshot> describe(QueueStatus queue) {
        return List.of(
                gauge(
                        "warpline_background_jobs",
                        "Background jobs that have not ended",
                        "status",
                        Map.of("queued", queue.queued(), "running", queue.running())),
                gauge(
                        "warpline_background_oldest_queued_seconds",
                        "Time since the oldest queued background job was accepted, or 0",
                        (double) queue.oldestQueued().toMillis() / 1e3));
    }

    private List<GaugeSnapshot> describe(Map<String, Long> heldBytes) {
        Map<String, Long> held = new HashMap<>(heldBytes);
        tenants.get().forEach(tenant -> held.putIfAbsent(tenant, 0L));
        Quota quota = storage.quota();
        Map<String, Long> quotas = quota.equals(Quota.NONE)
                ? Map.of()
                : held.keySet().stream().collect(Collectors.toMap(tenant -> tenant, _ -> quota.bytes()));
        return List.of(
                gauge("warpline_tenant_stored_bytes", "What a tenant keeps, as its quota counts it", "tenant", held),
                gauge("warpline_tenant_quota_bytes", "What a tenant may keep", "tenant", quotas));
    }

    private static GaugeSnapshot gauge(String name, String help, double value) {
        return GaugeSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(GaugeDataPointSnapshot.builder().value(value).build())
                .build();
    }

    private static GaugeSnapshot gauge(String name, String help, String label, Map<String, Long> values) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        values.forEach((key, value) -> gauge.dataPoint(GaugeDataPointSnapshot.builder()
                .labels(Labels.of(label, key))
                .value(value.doubleValue())
                .build()));
        return gauge.build();
    }
}

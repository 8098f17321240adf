package io.warpline.monitor;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.warpline.executor.JobListener;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.stereotype.Component;

/** Counts the time that each tenant's jobs spend on this process's devices, whether or not they succeed. */
@Component
class DeviceTimeMetrics implements JobListener, ScrapeCollector {
    private final Map<String, LongAdder> nanosByTenant = new ConcurrentHashMap<>();
    private final TenantNames tenants;

    DeviceTimeMetrics(TenantNames tenants) {
        this.tenants = tenants;
    }

    @Override
    public void succeeded(Success job) {
        counter(job.tenant()).add(job.deviceNanos());
    }

    @Override
    public void failed(Failure job) {
        counter(job.tenant()).add(job.deviceNanos());
    }

    private LongAdder counter(String tenant) {
        return nanosByTenant.computeIfAbsent(tenant, _ -> new LongAdder());
    }

    @Override
    public MetricSnapshots collect() {
        tenants.get().forEach(this::counter);
        CounterSnapshot.Builder seconds = CounterSnapshot.builder()
                .name("warpline_tenant_device_seconds")
                .help("Time that a tenant's jobs spent on a device, in copies and kernels");
        nanosByTenant.forEach((tenant, nanos) -> seconds.dataPoint(CounterDataPointSnapshot.builder()
                .labels(Labels.of("tenant", tenant))
                .value(nanos.doubleValue() / 1e9)
                .build()));
        return MetricSnapshots.of(seconds.build());
    }
}

package io.warpline.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.warpline.backend.Readings.Sensor;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpuMetricsTest {
    @Test
    void slicesOfOneCardGiveEachSeriesOnce() {
        FakeGpu first = new FakeGpu("cuda:0");
        FakeGpu second = new FakeGpu("cuda:1");
        first.sensors = Map.of(Sensor.TEMPERATURE_CELSIUS, 41.0);
        second.sensors = first.sensors;
        var sizing = new ExecutorPool.Sizing(2, 8, _ -> MonitoredService.BUDGET_BYTES);
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

        try (var pool = new ExecutorPool(List.of(first, second), "", sizing, JobListener.all(List.of()))) {
            new GpuMetrics(pool).bindTo(registry);

            assertThat(registry.scrape().lines().filter(line -> line.startsWith("DCGM_FI_DEV_GPU_TEMP{")))
                    .singleElement()
                    .asString()
                    .endsWith(" 41.0");
        }
    }
}

package io.warpline.monitor;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;

/**
 * Metrics whose series come and go, and so are worked out at each scrape. They go straight to Prometheus's registry,
 * since a Micrometer gauge would show NaN for a series that has gone.
 */
interface ScrapeCollector extends MeterBinder, MultiCollector {
    @Override
    default void bindTo(MeterRegistry registry) {
        if (registry instanceof PrometheusMeterRegistry prometheus) {
            prometheus.getPrometheusRegistry().register(this);
        }
    }
}

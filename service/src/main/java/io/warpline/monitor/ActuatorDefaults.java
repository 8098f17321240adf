package io.warpline.monitor;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.tracing.exporter.SpanExportingPredicate;
import java.time.Duration;
import java.util.Arrays;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.PropertySource;

/** Brings in the actuator's settings, below every other source of settings, and those that have no property. */
@Configuration(proxyBeanMethods = false)
@PropertySource("classpath:monitor.properties")
class ActuatorDefaults {
    /** Makes Spring Boot's timer of requests a histogram. The property for that would reach its other timers too. */
    @Bean
    MeterFilter requestHistogram() {
        DistributionStatisticConfig buckets = DistributionStatisticConfig.builder()
                .serviceLevelObjectives(Arrays.stream(JobMetrics.BUCKETS)
                        .mapToDouble(Duration::toNanos)
                        .toArray())
                .build();
        return new MeterFilter() {
            @Override
            public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                return id.getName().equals("http.server.requests") ? config.merge(buckets) : config;
            }
        };
    }

    /** Probes and scrapes would outnumber the traces of jobs. */
    @Bean
    SpanExportingPredicate noSpansOfTheActuator() {
        return span -> !span.getTags().getOrDefault("uri", "").startsWith("/actuator");
    }
}

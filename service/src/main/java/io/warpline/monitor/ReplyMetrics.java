package io.warpline.monitor;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.observation.ServerRequestObservationContext;
import org.springframework.stereotype.Component;

/**
 * Counts replies by status, each from 0. Spring Boot's {@code http_server_requests} has no series for a route and a
 * status until the first such reply, which Prometheus's {@code rate} therefore misses.
 */
@Component
class ReplyMetrics implements MeterBinder, ObservationHandler<ServerRequestObservationContext> {
    private final Map<Integer, Counter> byStatus = new ConcurrentHashMap<>();

    @Override
    public void bindTo(MeterRegistry registry) {
        for (HttpStatus status : HttpStatus.values()) {
            byStatus.put(
                    status.value(),
                    Counter.builder("warpline.replies")
                            .description("HTTP replies, other than the actuator's")
                            .tag("status", String.valueOf(status.value()))
                            .register(registry));
        }
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof ServerRequestObservationContext;
    }

    @Override
    public void onStop(ServerRequestObservationContext context) {
        if (Objects.requireNonNull(context.getCarrier()).getServletPath().startsWith("/actuator")) {
            return;
        }
        Counter counter =
                byStatus.get(Objects.requireNonNull(context.getResponse()).getStatus());
        if (counter != null) {
            counter.increment();
        }
    }
}

package io.warpline.monitor;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Leaves Spring Boot's tracing out unless an OTLP endpoint is set. It would otherwise lengthen the start, and make a
 * span for each request that nothing exports. META-INF/spring.factories registers this.
 */
final class TracingSwitch implements AutoConfigurationImportFilter, EnvironmentAware {
    private boolean hasEndpoint;

    @Override
    public void setEnvironment(Environment environment) {
        hasEndpoint = Stream.of("tracing.export.otlp.endpoint", "otlp.endpoint")
                .anyMatch(name -> StringUtils.hasText(environment.getProperty("management.opentelemetry." + name)));
    }

    @Override
    public boolean[] match(@Nullable String[] candidates, AutoConfigurationMetadata metadata) {
        boolean[] kept = new boolean[candidates.length];
        for (int at = 0; at < candidates.length; at++) {
            kept[at] = hasEndpoint || !isForTracing(candidates[at]);
        }
        return kept;
    }

    private static boolean isForTracing(@Nullable String className) {
        return className != null
                && (className.startsWith("org.springframework.boot.micrometer.tracing.")
                        || className.startsWith("org.springframework.boot.opentelemetry."));
    }
}

package io.warpline.web.access;

import io.warpline.store.PeriodicTasks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.stereotype.Component;

/**
 * Reloads the keys when the files of settings change, such as an {@code application.yaml} or a mounted secret. It has
 * Spring Boot load the files again, so they mean what they would at a start. Other settings need a restart.
 */
@Component
class KeyReloader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KeyReloader.class);
    private static final Duration PERIOD = Duration.ofSeconds(2);

    private final ConfigurableEnvironment environment;
    private final ApiKeys keys;
    private final PeriodicTasks tasks = new PeriodicTasks();
    private @Nullable KeySettings lastRead;
    private boolean failing;

    KeyReloader(ConfigurableEnvironment environment, ApiKeys keys) {
        this.environment = environment;
        this.keys = keys;
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        if (environment.containsProperty("spring.config.import")
                || environment.getPropertySources().stream()
                        .anyMatch(source -> isFile(source) && !source.getName().contains("class path resource"))) {
            tasks.repeat("reload of the keys", PERIOD, this::poll);
        }
    }

    /** A change counts once it has been read twice, since a file may be caught half written. */
    synchronized void poll() {
        try {
            KeySettings read = KeySettings.read(loadAgain());
            if (read.equals(lastRead)) {
                keys.replace(read);
            }
            lastRead = read;
            failing = false;
        } catch (RuntimeException failure) {
            // A parser's message quotes the faulty line, which may hold a key.
            if (!failing) {
                LOG.error(
                        "The files of settings can't be read ({}), so the keys stay as they were.",
                        failure.getClass().getSimpleName());
            }
            lastRead = null;
            failing = true;
        }
    }

    private ConfigurableEnvironment loadAgain() {
        ConfigurableEnvironment fresh = new AbstractEnvironment() {};
        environment.getPropertySources().stream()
                .filter(source ->
                        !isFile(source) && !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .forEach(fresh.getPropertySources()::addLast);
        ConfigDataEnvironmentPostProcessor.applyTo(fresh);
        return fresh;
    }

    private static boolean isFile(PropertySource<?> source) {
        return source instanceof OriginTrackedMapPropertySource || source instanceof ConfigTreePropertySource;
    }

    @Override
    public void close() {
        tasks.close();
    }
}

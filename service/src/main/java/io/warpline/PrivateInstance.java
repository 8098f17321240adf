package io.warpline;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.warpline.executor.ExecutorPool;
import io.warpline.memory.HostMemory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.FileSystemUtils;
import org.springframework.web.context.support.StandardServletEnvironment;

/**
 * A second copy of the service in this process, for the warm-up to call. It runs the same code on the same devices,
 * within the same budgets. Its port, key, data folder and metrics are its own, so the real ones show no trace of it.
 */
final class PrivateInstance implements AutoCloseable {
    /** The profile under which the devices are borrowed, and not opened. */
    static final String PROFILE = "warm-up";

    private final String key;
    private final Path folder;
    private final ConfigurableApplicationContext context;

    private PrivateInstance(String key, Path folder, ConfigurableApplicationContext context) {
        this.key = key;
        this.folder = folder;
        this.context = context;
    }

    static PrivateInstance start(ExecutorPool pool, HostMemory memory) throws IOException {
        SpringApplication application = new SpringApplication(Warpline.class);
        application.setEnvironment(withoutTheOperatorsSettings());
        // This listener would set up the process's logging again, and take it down when the copy closes.
        application.setListeners(application.getListeners().stream()
                .filter(listener -> !(listener instanceof LoggingApplicationListener))
                .toList());
        // Spring does not close a singleton that it did not make.
        application.addInitializers(context -> {
            context.getBeanFactory().registerSingleton("executorPool", pool);
            context.getBeanFactory().registerSingleton("hostMemory", memory);
        });
        String key = UUID.randomUUID().toString();
        Path folder = Files.createTempDirectory("warpline-warm-up");
        String[] settings = {
            "--spring.profiles.active=" + PROFILE,
            "--spring.config.location=classpath:/application.yaml",
            "--spring.main.register-shutdown-hook=false",
            "--management.metrics.use-global-registry=false",
            "--management.opentelemetry.map-environment-variables=false",
            "--server.port=0",
            "--server.shutdown=immediate",
            // With few kept, some requests meet new objects, as a user's first requests do.
            "--server.tomcat.processor-cache=2",
            "--server.tomcat.threads.min-spare=4",
            "--server.tomcat.basedir=" + folder.resolve("tomcat"),
            "--warpline.data-dir=" + folder.resolve("data"),
            // Devices know a stored tensor by its tenant and name, so this tenant must be no real one.
            "--warpline.auth.keys.warm-up-" + UUID.randomUUID() + "=" + key
        };
        try (var _ = new ErrorsOnly()) {
            return new PrivateInstance(key, folder, application.run(settings));
        } catch (RuntimeException failure) {
            FileSystemUtils.deleteRecursively(folder);
            throw failure;
        }
    }

    private static StandardEnvironment withoutTheOperatorsSettings() {
        StandardEnvironment environment = new StandardServletEnvironment();
        environment.getPropertySources().remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
        environment.getPropertySources().remove(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        return environment;
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + context.getEnvironment().getRequiredProperty("local.server.port"));
    }

    String key() {
        return key;
    }

    /** Has Tomcat end each request thread after its next request, and start new ones. */
    void renewThreads() {
        var server = (TomcatWebServer) requireNonNull(((WebServerApplicationContext) context).getWebServer());
        var threads = (ThreadPoolExecutor)
                server.getTomcat().getConnector().getProtocolHandler().getExecutor();
        threads.setThreadRenewalDelay(0);
        threads.contextStopping();
    }

    @Override
    public void close() throws IOException {
        try (var _ = new ErrorsOnly()) {
            context.close();
        } finally {
            FileSystemUtils.deleteRecursively(folder);
        }
    }

    /** Until it is closed, keeps this thread's routine lines out of the log, where they would read as a restart. */
    private static final class ErrorsOnly extends TurboFilter implements AutoCloseable {
        private final LoggerContext logging = (LoggerContext) LoggerFactory.getILoggerFactory();
        private final Thread thread = Thread.currentThread();

        ErrorsOnly() {
            logging.addTurboFilter(this);
        }

        @Override
        public FilterReply decide(
                Marker marker, Logger logger, Level level, String format, Object[] parameters, Throwable thrown) {
            return thread.equals(Thread.currentThread()) && !level.isGreaterOrEqual(Level.ERROR)
                    ? FilterReply.DENY
                    : FilterReply.NEUTRAL;
        }

        @Override
        public void close() {
            logging.getTurboFilterList().remove(this);
        }
    }
}

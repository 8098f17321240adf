package io.warpline.web;

import io.warpline.Warpline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;

/** The whole service, in this process, on a free loopback port, with a data folder of its own. */
public final class Service implements AutoCloseable {
    private static Service shared;

    private final Path dataDir;
    private final List<String> arguments = new ArrayList<>();
    private ConfigurableApplicationContext context;

    private Service(String... settings) {
        try {
            dataDir = Files.createTempDirectory("warpline-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        arguments.addAll(List.of("--server.port=0", "--warpline.data-dir=" + dataDir, "--spring.main.banner-mode=off"));
        arguments.addAll(List.of(settings));
        run();
    }

    /** Starts one with settings such as {@code --warpline.limits.body-size=1MB}. */
    public static Service start(String... settings) {
        return new Service(settings);
    }

    /** One with the default settings, for all tests that leave it as they found it. Don't close it. */
    public static synchronized Service shared() {
        if (shared == null) {
            shared = start();
            SpringApplication.getShutdownHandlers().add(shared::close);
        }
        return shared;
    }

    private void run() {
        context = SpringApplication.run(Warpline.class, arguments.toArray(String[]::new));
    }

    /** Stops, and starts again on the same folder and another port. */
    public void restart() {
        context.close();
        run();
    }

    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public Client client() {
        return new Client(this::port);
    }

    public ListableBeanFactory beans() {
        return context;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    @Override
    public void close() {
        context.close();
        FileSystemUtils.deleteRecursively(dataDir.toFile());
    }
}

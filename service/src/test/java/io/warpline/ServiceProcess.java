package io.warpline;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The packaged jar, running as a process of its own on a free port. Closing it stops the process. */
public final class ServiceProcess implements AutoCloseable {
    static final Path JAR = Path.of("target", "warpline.jar").toAbsolutePath();
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Pattern READY = Pattern.compile("is ready at \\S+:(\\d+) ");

    private final Process process;
    private final Path log;
    private final URI url;

    private ServiceProcess(Path jar, Path folder, Map<String, String> environment, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Daws.disableEc2Metadata=true",
                "-jar",
                jar.toString(),
                "--server.port=0"));
        for (String argument : arguments) {
            command.add(argument.startsWith("-X") || argument.startsWith("-D") ? 1 : command.size(), argument);
        }
        log = Files.createTempFile(folder, "service-", ".log");
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        process = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            url = URI.create("http://127.0.0.1:" + awaitPort());
        } catch (IOException | InterruptedException | RuntimeException failure) {
            kill();
            throw failure;
        }
    }

    /**
     * Returns once the service is ready. It works in {@code folder} and keeps its data there, so starting another in the
     * same folder is a restart. Arguments that open with {@code -X} or {@code -D} go to the JVM.
     */
    public static ServiceProcess start(Path folder, String... arguments) throws IOException, InterruptedException {
        return start(folder, Map.of(), arguments);
    }

    /** As {@link #start(Path, String...)}, with more variables in its environment. */
    public static ServiceProcess start(Path folder, Map<String, String> environment, String... arguments)
            throws IOException, InterruptedException {
        return new ServiceProcess(JAR, folder, environment, arguments);
    }

    /** As {@link #start(Path, String...)}, from another jar. */
    static ServiceProcess startJar(Path jar, Path folder, String... arguments)
            throws IOException, InterruptedException {
        return new ServiceProcess(jar, folder, Map.of(), arguments);
    }

    private String awaitPort() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!process.waitFor(50, TimeUnit.MILLISECONDS) && Instant.now().isBefore(deadline)) {
            Matcher ready = READY.matcher(output());
            if (ready.find()) {
                return ready.group(1);
            }
        }
        throw new IllegalStateException("the service did not start:\n" + output());
    }

    /** Without a closing slash. */
    public URI url() {
        return url;
    }

    /** All that the process has printed so far. */
    public String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    public long pid() {
        return process.pid();
    }

    /** Sends a signal by its name, such as STOP or CONT. */
    public void signal(String name) {
        signal(name, process.pid());
    }

    public static void signal(String name, long pid) {
        try {
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid)
                    .start()
                    .onExit()
                    .join();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** As {@code kill -9}: the service gets no chance to tidy up. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
        kill();
    }
}

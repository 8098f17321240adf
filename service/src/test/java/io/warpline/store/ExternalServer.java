package io.warpline.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.Installed;
import io.warpline.ServiceProcess;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.springframework.util.FileSystemUtils;

/** A PostgreSQL, a PgBouncer or a SeaweedFS that {@code bin/test-server} runs. It starts when first asked for, and ends with the JVM. */
public final class ExternalServer {
    public static final String USER = "warpline";
    public static final String SECRET = UUID.randomUUID().toString();

    public static final ExternalServer POSTGRES = new ExternalServer("postgres");
    public static final ExternalServer S3 = new ExternalServer("s3");

    private static final int PORTS = 8;

    /** The script ties a server's life to the thread that started it. */
    private static final ExecutorService PARENT =
            Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());

    private final String kind;
    private final List<String> arguments;
    private Path folder;
    private int port;
    private Process process;

    private ExternalServer(String kind, String... arguments) {
        this.kind = kind;
        this.arguments = List.of(arguments);
    }

    /** A PostgreSQL that no other test uses. */
    public static ExternalServer newPostgres() {
        return new ExternalServer("postgres");
    }

    /** A PgBouncer in front of this PostgreSQL. */
    public ExternalServer newPooler() {
        assumeTrue(Files.exists(Path.of("/usr/sbin/pgbouncer")), "needs Debian's pgbouncer");
        return new ExternalServer("pgbouncer", "" + port);
    }

    /** Another server with a copy of this one's files, as a snapshot of its disk gives. This one must be down. */
    public ExternalServer copy() throws IOException {
        ExternalServer copy = new ExternalServer(kind);
        copy.makeFolder();
        run("cp", "--archive", folder.resolve("data").toString(), copy.folder.toString());
        return copy;
    }

    /** Runs a program, which knows the password if it is one of PostgreSQL's. */
    static void run(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("PGPASSWORD", SECRET);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }

    public static void assumeInstalled() {
        assumeTrue(Files.isDirectory(Path.of("/usr/lib/postgresql")), "needs Debian's PostgreSQL");
        Installed.require("weed");
    }

    public int port() {
        return port;
    }

    /** Does nothing if it is running, and does not wait for it to serve. After {@link #crash} it has what it had. */
    public synchronized void start() {
        if (process != null && process.isAlive()) {
            return;
        }
        try {
            if (folder == null) {
                makeFolder();
            }
            ProcessBuilder command = new ProcessBuilder("../bin/test-server", kind, folder.toString(), "" + port)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(
                            Path.of("target", "test-server-" + kind + ".log").toFile()));
            command.command().addAll(arguments);
            command.environment().put("TEST_SERVER_SECRET", SECRET);
            process = PARENT.submit(command::start).get();
        } catch (IOException | InterruptedException | ExecutionException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private void makeFolder() throws IOException {
        folder = Files.createTempDirectory("warpline-" + kind);
        port = freePorts();
        Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
    }

    /** Ends it with no chance to tidy up. For PostgreSQL that is SIGQUIT, which reaches its other processes too. */
    public synchronized void crash() {
        ServiceProcess.signal(kind.equals("postgres") ? "QUIT" : "KILL", process.pid());
        process.onExit().join();
    }

    private void remove() {
        if (process != null && process.isAlive()) {
            crash();
        }
        FileSystemUtils.deleteRecursively(folder.toFile());
    }

    /** Below those that the system hands out, so that none is taken while the server is down. */
    private int freePorts() {
        int lowest = kind.equals("postgres") ? 20_000 : 25_000;
        return ThreadLocalRandom.current()
                .ints(lowest, lowest + 4_000)
                .filter(first -> IntStream.range(first, first + PORTS).allMatch(ExternalServer::isFree))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}

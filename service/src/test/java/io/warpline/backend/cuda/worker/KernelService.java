package io.warpline.backend.cuda.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import io.warpline.ServiceProcess;
import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.backend.cuda.worker.child.WorkerMain;
import io.warpline.web.Client;
import io.warpline.web.Reply;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** A service on the stand-in GPU, whose tenants ann, bob and cat may launch. In its JSON, {@code SOURCE} stands for kernels.cu. */
final class KernelService implements AutoCloseable {
    final Tenant ann = new Tenant("ann");
    final Tenant bob = new Tenant("bob");
    final Tenant cat = new Tenant("cat");

    private static final String KEY_END = "-0123456789abcdef";

    private final ServiceProcess process;
    private final Client client;

    final class Tenant {
        private final String key;

        private Tenant(String name) {
            key = "Bearer " + name + KEY_END;
        }

        Reply launch(String entry, String fields) {
            return send("POST", "/v1/ops/launch", "{'source': SOURCE, 'entry': '%s', %s}".formatted(entry, fields));
        }

        /** Launches one thread with these arguments. */
        Reply call(String entry, String arguments) {
            return launch(entry, "'grid': 1, 'block': 1, 'arguments': [%s]".formatted(arguments));
        }

        CompletableFuture<Reply> callLater(String entry, String arguments) {
            return CompletableFuture.supplyAsync(() -> call(entry, arguments), Thread::startVirtualThread);
        }

        /** Starts a job in the background, and gives its path. */
        String submit(String path, String json) {
            return "/v1/jobs/"
                    + client.post(
                                    path,
                                    body(json),
                                    "Authorization",
                                    key,
                                    "Content-Type",
                                    "application/json",
                                    "Prefer",
                                    "respond-async")
                            .expect(202)
                            .json()
                            .get("id")
                            .asString();
        }

        String spinInBackground(int millis) {
            return submit(
                    "/v1/ops/launch",
                    "{'source': SOURCE, 'entry': 'spin', 'grid': 1, 'block': 1, 'arguments': [%d]}".formatted(millis));
        }

        JsonNode awaitStatus(String job, String status) {
            until(() -> get(job).json().get("status").asString().equals(status));
            return get(job).json();
        }

        Reply get(String path) {
            return client.get(path, "Authorization", key);
        }

        Reply send(String method, String path, String json) {
            return client.send(method, path, body(json), "Authorization", key, "Content-Type", "application/json");
        }
    }

    KernelService(Path folder, String... settings) throws IOException, InterruptedException {
        new Sandbox(List.of(), false).obstacle().ifPresent(why -> abort("this host cannot confine a worker: " + why));
        List<String> arguments = new ArrayList<>(StandInGpu.settings(folder));
        List.of("ann", "bob", "cat")
                .forEach(name -> arguments.add("--warpline.auth.keys." + name + "=" + name + KEY_END));
        arguments.add("--warpline.auth.operator-key=admin" + KEY_END);
        arguments.add("--warpline.kernels.tenants=ann,bob,cat");
        arguments.addAll(List.of(settings));
        process = ServiceProcess.start(folder, StandInGpu.environment(folder), arguments.toArray(String[]::new));
        client = new Client(() -> process.url().getPort());
    }

    private static byte[] body(String json) {
        String source = quoted(StandInGpu.SOURCES.resolve("kernels.cu"));
        return json.replace('\'', '"').replace("SOURCE", source).getBytes(UTF_8);
    }

    /** A file's text as a JSON string that has no single quote. */
    static String quoted(Path file) {
        try {
            return StringNode.valueOf(Files.readString(file)).toString().replace("'", "\\u0027");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static JsonNode report(Reply reply) {
        for (JsonNode kernel : reply.expect(200).json().get("kernels")) {
            if (kernel.has("entry")) {
                return kernel;
            }
        }
        throw new AssertionError("no launch in " + reply.text());
    }

    static String printed(Reply reply) {
        return report(reply).get("printed").asString();
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(condition);
    }

    /** A number that /actuator/devices has for the GPU, such as {@code /memory/usedBytes}. */
    long gauge(String pointer) {
        return client.get("/actuator/devices/cuda:0", "Authorization", "Bearer admin" + KEY_END)
                .expect(200)
                .json()
                .at(pointer)
                .asLong();
    }

    List<ProcessHandle> workers() {
        return ProcessHandle.of(process.pid())
                .orElseThrow()
                .children()
                .filter(child ->
                        read(Path.of("/proc/" + child.pid() + "/cmdline")).contains(WorkerMain.class.getName()))
                .toList();
    }

    /** Whether a worker is in the stand-in's {@code spin}, which sleeps in the system call {@code clock_nanosleep}. */
    static boolean isInKernel(ProcessHandle worker) {
        return Stream.ofNullable(new File("/proc/" + worker.pid() + "/task").listFiles())
                .flatMap(Stream::of)
                .anyMatch(thread -> read(thread.toPath().resolve("syscall")).startsWith("230 "));
    }

    /** How many arenas the service has allocated and not freed. */
    long arenas() {
        return read(Path.of("/proc/" + process.pid() + "/maps"))
                .lines()
                .filter(line -> line.contains("stand-in-arena"))
                .count();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException gone) {
            return "";
        }
    }

    ServiceProcess process() {
        return process;
    }

    @Override
    public void close() {
        process.close();
    }
}

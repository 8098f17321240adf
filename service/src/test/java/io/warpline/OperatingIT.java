package io.warpline;

import static io.warpline.web.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What an operator does to the real process, and what happens to its disk. */
class OperatingIT {
    private static final String[] LATER = {"Prefer", "respond-async"};

    private record Ended(int code, String output) {}

    @TempDir
    Path folder;

    private ServiceProcess service;
    private final Client client = new Client(() -> service.url().getPort());

    @AfterEach
    void stop() {
        if (service != null) {
            service.kill();
        }
    }

    private Ended run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Ended(process.waitFor(), output);
    }

    private Ended backup(String target) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return run(java, "-jar", Path.of("target/warpline.jar").toAbsolutePath().toString(), "backup", target);
    }

    private Reply put(String name, byte[] bytes) {
        return client.send(
                "PUT", "/v1/tensors/" + name, bytes, "Warpline-Dtype", "uint8", "Warpline-Shape", "" + bytes.length);
    }

    private byte[] read(String name) {
        return client.get("/v1/tensors/" + name + "?format=raw").expect(200).body();
    }

    private Reply delete(String path) {
        return client.send("DELETE", path, new byte[0]);
    }

    private JsonNode finish(String job) {
        return client.get(job + "?wait=60").expect(200).json();
    }

    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    @Test
    void aSecondProcessIsRefusedAndSigtermRequeuesWhatRuns() throws Exception {
        service = ServiceProcess.start(folder, "--warpline.jobs.shutdown-grace=0s");
        client.send("PUT", "/v1/tensors/x?durable=false", json("[1]")).expect(201);
        assertThatThrownBy(() -> ServiceProcess.start(folder))
                .hasMessageContaining("Another Warpline is using the data folder")
                .hasMessageNotContaining("\tat ");
        client.get("/v1/tensors/x").expect(200);

        String job = client.post("/v1/jobs", LongJob.document(900, ""), LATER).header("Location");
        CompletableFuture<JsonNode> poll = CompletableFuture.supplyAsync(() -> finish(job));
        await().atMost(Duration.ofSeconds(60))
                .until(() -> client.get(job).json().at("/progress/done").asInt() > 2);
        service.close();
        assertThat(poll.join().get("status").asString()).isIn("running", "queued");
        assertThat(service.output()).doesNotContain("ERROR", "Exception");

        service = ServiceProcess.start(folder);
        await().until(() -> client.get(job).json().get("status").asString().equals("running"));
    }

    @Test
    void aBackupOfABusyServiceRestoresByStartingOnIt() throws Exception {
        service = ServiceProcess.start(folder, "--warpline.jobs.workers=1");
        client.send("PUT", "/v1/tensors/x", json("[1, 2]"));
        String blocker =
                client.post("/v1/jobs", LongJob.document(998, ""), LATER).header("Location");
        String queued = client.post("/v1/ops/negative?x=x&store=y", "", LATER).header("Location");
        delete("/v1/tensors/x").expect(204);
        put("steady", noise(3_000_000)).expect(201);
        put("counted", new byte[] {0}).expect(201);

        AtomicBoolean busy = new AtomicBoolean(true);
        AtomicInteger rows = new AtomicInteger(1);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (busy.get()) {
                put("steady", noise(3_000_000)).expect(200);
                client.post("/v1/tensors/counted/rows", "[" + rows.get() % 256 + "]")
                        .expect(200);
                rows.incrementAndGet();
            }
        });
        await().atMost(Duration.ofSeconds(60)).until(() -> rows.get() > 5);
        Ended backup = backup("copy");
        busy.set(false);
        writer.join();
        assertThat(backup.code()).as(backup.output()).isZero();
        assertThat(backup.output()).contains("Copied the records and ").doesNotContain("INFO");
        service.kill();

        service = ServiceProcess.start(folder, "--warpline.data-dir=copy");
        client.post(blocker + "/cancel", "");
        assertThat(finish(queued).get("status").asString()).isEqualTo("succeeded");
        assertThat(client.get("/v1/tensors/y").json().get("data")).hasToString("[-1.0,-2.0]");
        assertThat(read("steady")).isEqualTo(noise(3_000_000));
        byte[] counted = read("counted");
        byte[] expected = new byte[counted.length];
        for (int row = 0; row < expected.length; row++) {
            expected[row] = (byte) row;
        }
        assertThat(counted).hasSizeBetween(6, rows.get()).isEqualTo(expected);
    }

    @Test
    void aDamagedBlobIsNamedAndNeverServedOrComputedOn() throws Exception {
        service = ServiceProcess.start(folder);
        byte[] bytes = noise(1_000_000);
        put("weights", bytes).expect(201);
        Path blob;
        try (Stream<Path> files = Files.walk(folder.resolve("data/blobs"))) {
            blob = files.filter(Files::isRegularFile).findFirst().orElseThrow();
        }
        byte[] file = Files.readAllBytes(blob);
        file[900_000] ^= 4;
        Files.write(blob, file);

        String[] named = {"\"weights\"", blob.getFileName().toString()};
        client.get("/v1/tensors/weights?format=npy").problem(500, "data_damaged", named);
        client.post("/v1/ops/sum?x=weights", "").problem(500, "data_damaged", named);
        client.post("/v1/ops/sum?x=weights", "").problem(500, "data_damaged", named);
        String job = client.post("/v1/ops/sum?x=weights", "", LATER).header("Location");
        assertThat(finish(job).at("/error/detail").asString()).contains(named);
        Ended backup = backup("copy");
        assertThat(backup.code()).isEqualTo(1);
        assertThat(backup.output()).contains(named);

        put("weights", bytes).expect(200);
        assertThat(read("weights")).isEqualTo(bytes);
    }

    /** Mounts a small file system on the folder {@code disk}, or skips the test. */
    private Path mountDisk(String source) throws IOException, InterruptedException {
        Path disk = Files.createDirectory(folder.resolve("disk"));
        Ended mount = run("sh", "-c", "mount -t tmpfs -o size=32m " + source + " disk");
        assumeTrue(mount.code() == 0, "a small file system cannot be mounted here: " + mount.output());
        return disk;
    }

    @Test
    void aFullDiskRefusesWritesLosesNothingAndRecovers() throws Exception {
        Path disk = mountDisk("warpline-test");
        try {
            fillAndRecover(disk);
        } finally {
            stop();
            run("umount", "disk");
        }
    }

    /** The mount has the name that Amazon's Mountpoint gives a mounted bucket. */
    @Test
    void theServiceDoesNotStartOnANetworkFileSystem() throws Exception {
        Path disk = mountDisk("mountpoint-s3");
        try {
            assertThatThrownBy(() -> service = ServiceProcess.start(folder, "--warpline.data-dir=disk/data"))
                    .hasMessageContaining("is on a network file system");
            assertThat(disk).isEmptyDirectory();
        } finally {
            stop();
            run("umount", "disk");
        }
    }

    private void fillAndRecover(Path disk) throws Exception {
        String[] settings = {"--warpline.data-dir=disk/data", "--warpline.jobs.workers=1"};
        service = ServiceProcess.start(folder, settings);
        byte[] kept = noise(1_000_000);
        put("kept", kept).expect(201);
        put("large", noise(8_000_000)).expect(201);
        for (int i = 0; i < 150; i++) {
            put("small-" + i, noise(10)).expect(201);
        }
        put("kept", noise(30_000_000)).problem(507, "storage_full", "30000");
        String blocker =
                client.post("/v1/jobs", LongJob.document(998, ""), LATER).header("Location");
        String queued = client.post("/v1/ops/max?x=kept&store=peak", "", LATER).header("Location");

        fill(disk);
        assertWritesAreRefused();
        client.post(blocker + "/cancel", "").expect(200);
        // Whatever filled the disk takes each byte that comes free, so these are all paid for from the reserve.
        for (int i = 0; i < 150; i++) {
            fill(disk);
            delete("/v1/tensors/small-" + i).expect(204);
        }

        service.close();
        fill(disk);
        service = ServiceProcess.start(folder, settings);
        fill(disk);
        assertWritesAreRefused();
        assertThat(read("kept")).isEqualTo(kept);
        assertThat(client.post("/v1/ops/max?x=kept", "").result()).isEqualTo("uint8 255");
        assertThat(client.get(queued).json().get("status").asString()).isIn("queued", "running", "succeeded");

        delete("/v1/tensors/large").expect(204);
        Files.delete(disk.resolve("filler"));
        client.post("/v1/tensors/kept/rows", "[7]").expect(200);
        assertThat(finish(queued).get("status").asString()).isEqualTo("succeeded");
        assertThat(Arrays.copyOf(read("kept"), kept.length)).isEqualTo(kept);

        // With nobody else's file to remove, deleting a tensor makes the room. The sweep of the first goes before.
        await().atMost(Duration.ofSeconds(60))
                .until(() ->
                        run("find", "disk/data/blobs", "-size", "+4M").output().isEmpty());
        put("large", noise(8_000_000)).expect(201);
        fill(disk);
        put("next", noise(4_000_000)).expect(507);
        delete("/v1/tensors/large").expect(204);
        put("next", noise(4_000_000)).expect(201);
    }

    private void assertWritesAreRefused() {
        put("kept", noise(100_000)).problem(507, "storage_full");
        client.post("/v1/tensors/kept/rows", "[1]").problem(507, "storage_full");
        client.post("/v1/ops/abs?x=kept", "", LATER).problem(507, "storage_full");
        client.post("/v1/ops/abs?x=kept&store=kept", "").problem(507, "storage_full");
    }

    private static void fill(Path disk) {
        assertThatIOException()
                .isThrownBy(() -> Files.write(disk.resolve("filler"), new byte[32 << 20], CREATE, APPEND));
    }
}

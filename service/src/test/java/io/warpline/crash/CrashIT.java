package io.warpline.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.ServiceProcess;
import io.warpline.web.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Kills the real process with {@code kill -9} at random moments, while clients put, append, submit and save programs.
 * {@code -Dcrash.kills} and {@code -Dcrash.seed} make a longer or another run.
 */
class CrashIT {
    private static final int KILLS = Integer.getInteger("crash.kills", 7);
    private static final long SEED = Long.getLong("crash.seed", 1);
    private static final Duration PROMISED_RESUME = Duration.ofSeconds(10);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    private ServiceProcess service;
    private final Client client = new Client(() -> service.url().getPort());

    @Test
    void nothingAcknowledgedIsLostTornOrDoneTwice() throws Exception {
        Random random = new Random(SEED);
        service = ServiceProcess.start(folder);
        try {
            Putter putter = new Putter(random.nextLong());
            RowWriter rows = new RowWriter(random.nextLong(), client);
            Submitter jobs = new Submitter(random.nextLong());
            List<Writer> writers = List.of(putter, rows, jobs, new Deployer());
            long slowestStart = 0;
            long slowestResume = 0;
            for (int kill = 1; kill <= KILLS; kill++) {
                killWhileWriting(writers, Duration.ofMillis(random.nextInt(1500)));
                long launched = System.nanoTime();
                service = ServiceProcess.start(folder);
                long ready = System.nanoTime();
                writers.forEach(writer -> writer.check(client));
                // Otherwise the next kill may find jobs that have only just resumed.
                if (kill == KILLS || random.nextInt(4) > 0) {
                    jobs.collect(client);
                    slowestResume = Math.max(slowestResume, System.nanoTime() - ready);
                }
                slowestStart = Math.max(slowestStart, ready - launched);
                System.out.printf(
                        "%d kills: %d puts and deletes, %d row writes, %d jobs; slowest start %.1f s, and from there"
                                + " to the end of every interrupted job %.1f s%n",
                        kill, putter.writes, rows.writes, jobs.accepted, slowestStart / 1e9, slowestResume / 1e9);
            }
            assertThat(List.of(putter.writes, rows.writes, jobs.accepted)).allMatch(count -> count > 0);
            assertThat(Duration.ofNanos(slowestResume)).isLessThan(PROMISED_RESUME);
            assertTheFolderIsInOrder(jobs.accepted);
        } finally {
            service.kill();
        }
    }

    private void killWhileWriting(List<Writer> writers, Duration after) throws InterruptedException {
        AtomicBoolean killed = new AtomicBoolean();
        List<CompletableFuture<Void>> running = writers.stream()
                .map(writer -> CompletableFuture.runAsync(() -> writeUntil(killed, writer), Thread::startVirtualThread))
                .toList();
        Thread.sleep(after);
        killed.set(true);
        service.kill();
        running.forEach(CompletableFuture::join);
    }

    private void writeUntil(AtomicBoolean killed, Writer writer) {
        try {
            while (true) {
                writer.write(client);
            }
        } catch (UncheckedIOException cutOff) {
            assertThat(killed).as("%s", cutOff).isTrue();
        }
    }

    private void assertTheFolderIsInOrder(int jobs) {
        Path data = folder.resolve("data");
        JdbcClient records =
                JdbcClient.create(new DriverManagerDataSource("jdbc:sqlite:" + data.resolve("warpline.db")));
        assertThat(records.sql("pragma integrity_check").query().singleValue()).isEqualTo("ok");
        assertThat(records.sql("select status from jobs").query().singleColumn())
                .hasSize(jobs)
                .containsOnly("succeeded");
        await().untilAsserted(() -> assertThat(files(data))
                .containsExactlyInAnyOrderElementsOf(
                        records.sql("select blob from pieces where retired is null union select outputs_blob from jobs")
                                .query(String.class)
                                .list()));
    }

    private static List<String> files(Path data) throws IOException {
        try (Stream<Path> all = Files.walk(data.resolve("blobs"))) {
            return all.filter(Files::isRegularFile)
                    .map(file -> data.relativize(file).toString())
                    .toList();
        } catch (UncheckedIOException sweptMeanwhile) {
            return List.of();
        }
    }
}

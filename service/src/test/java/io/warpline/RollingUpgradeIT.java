package io.warpline;

import static io.warpline.web.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.store.ClusterLocation;
import io.warpline.store.backup.RecordCopy;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.store.db.Database;
import io.warpline.store.db.Schema;
import io.warpline.web.Client;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster under load goes, one instance at a time, to a release whose migration adds a column to every table. */
class RollingUpgradeIT {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int USERS = 3;
    private static final Pattern FAILURE = Pattern.compile(" ERROR |cached plan|Failed |Refused |job failed");

    /** Between a user's rounds, so that a small machine has time left to start an instance. */
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** Enough for the driver to have prepared each statement on the server, which it does at the fifth use. */
    private static final int ROUNDS = 30;

    private final ClusterLocation place = new ClusterLocation();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<ServiceProcess> started = new CopyOnWriteArrayList<>();

    /** The instances that a load balancer would send to. */
    private final List<ServiceProcess> ready = new CopyOnWriteArrayList<>();

    private final AtomicInteger rounds = new AtomicInteger();
    private volatile boolean done;

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        done = true;
        started.forEach(ServiceProcess::kill);
        threads.shutdownNow();
    }

    @Test
    void noCallFailsAndNoWriteIsLostOrRepeated() throws Exception {
        Future<ServiceProcess> old = threads.submit(() -> start(ServiceProcess.JAR));
        Path nextRelease = withAMigration();
        old.get();
        List<Future<Void>> users = IntStream.range(0, USERS)
                .mapToObj(user -> threads.<Void>submit(() -> work("of-" + user)))
                .toList();
        awaitRounds(ROUNDS, users);

        // A dump holds the tables at first. The migration must wait for it without holding up the users.
        Future<ServiceProcess> next;
        try (Connection dump = PostgresDatabase.beginLong(place.cluster().database())) {
            Database.execute(dump, "lock table jobs in access share mode");
            next = threads.submit(() -> start(nextRelease));
            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(100)).until(this::isMigrationWaiting);
            awaitRounds(2 * USERS, users);
            assertThat(next).isNotDone();
        }
        next.get();
        awaitRounds(ROUNDS, users);

        ready.remove(old.get());
        awaitRounds(4 * USERS, users);
        old.get().close();
        awaitRounds(2 * USERS, users);
        done = true;
        for (Future<Void> user : users) {
            user.get();
        }

        assertThat(place.sql()
                        .sql("select count(added_later) from jobs")
                        .query(Long.class)
                        .single())
                .isZero();
        for (ServiceProcess instance : started) {
            assertThat(instance.output().lines().filter(FAILURE.asPredicate())).isEmpty();
        }
    }

    private ServiceProcess start(Path jar) throws IOException, InterruptedException {
        ServiceProcess instance = ServiceProcess.startJar(jar, folder, place.settings("-XX:TieredStopAtLevel=1"));
        started.add(instance);
        ready.add(instance);
        return instance;
    }

    /** A copy of this release's jar, with one more migration. */
    private Path withAMigration() throws IOException {
        Path jar = Files.copy(ServiceProcess.JAR, folder.resolve("next.jar"));
        try (FileSystem entries = FileSystems.newFileSystem(jar)) {
            Path nested = entries.getPath("BOOT-INF/classes");
            Files.writeString(
                    (Files.exists(nested) ? nested : entries.getPath("/"))
                            .resolve("db/postgresql/V" + (Schema.VERSION + 1) + "__added_later.sql"),
                    RecordCopy.TABLES.stream()
                            .map(table -> "alter table " + table + " add column added_later text;\n")
                            .collect(joining()));
        }
        return jar;
    }

    private boolean isMigrationWaiting() {
        return place.sql()
                .sql("select exists (select 1 from pg_locks where relation = 'jobs'::regclass and not granted)")
                .query(Boolean.class)
                .single();
    }

    /** Grows a tensor, and has a background job and a waiting one add it up. Every call must succeed at its first try. */
    private Void work(String tensor) {
        AtomicInteger calls = new AtomicInteger();
        Client client = new Client(() -> {
            List<ServiceProcess> now = List.copyOf(ready);
            return now.get(calls.incrementAndGet() % now.size()).url().getPort();
        });
        client.send("PUT", "/v1/tensors/" + tensor, json("[1]")).expect(201);
        for (int rows = 2; !done; rows++) {
            client.post("/v1/tensors/" + tensor + "/rows", "[1]", "Idempotency-Key", tensor + rows)
                    .expect(200);
            String job = client.post("/v1/ops/sum?x=" + tensor, "", "Prefer", "respond-async")
                    .expect(202)
                    .header("Location");
            client.get("/v1/tensors").expect(200);
            assertThat(client.post("/v1/ops/sum?x=" + tensor, "").result())
                    .isEqualTo(client.get(job + "?wait=60").result())
                    .isEqualTo("float64 " + rows + ".0");
            rounds.incrementAndGet();
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return null;
    }

    private void awaitRounds(int more, List<Future<Void>> users) throws Exception {
        int target = rounds.get() + more;
        await().atMost(PATIENCE)
                .until(() -> rounds.get() >= target || users.stream().anyMatch(Future::isDone));
        for (Future<Void> user : users) {
            if (user.isDone()) {
                user.get();
            }
        }
    }
}

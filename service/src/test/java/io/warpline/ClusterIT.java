package io.warpline;

import static io.warpline.web.Client.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.store.ClusterLocation;
import io.warpline.store.ExternalServer;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Three real processes on one database and one bucket. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterIT {
    private static final String[] LATER = {"Prefer", "respond-async"};
    private static final int JOBS = 300;

    @TempDir
    static Path folder;

    private static ClusterLocation place;
    private static final List<ServiceProcess> INSTANCES = new CopyOnWriteArrayList<>();

    private final Client first = client(0);
    private final Client second = client(1);
    private final Client third = client(2);

    /** All at once, so that they also race to make the tables. */
    @BeforeAll
    static void start() throws Exception {
        place = new ClusterLocation();
        Callable<Boolean> start = () -> INSTANCES.add(ServiceProcess.start(
                folder,
                place.settings(
                        "-XX:TieredStopAtLevel=1",
                        "--warpline.cluster.lease=9s",
                        "--warpline.jobs.workers=2",
                        "--management.endpoints.web.exposure.include=configprops,env,health,info,prometheus")));
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (Future<Boolean> started : threads.invokeAll(Collections.nCopies(3, start))) {
                started.get();
            }
        }
    }

    @AfterAll
    static void stop() throws IOException {
        INSTANCES.forEach(ServiceProcess::kill);
        for (ServiceProcess instance : INSTANCES) {
            assertThat(instance.output())
                    .doesNotContain(ExternalServer.SECRET, "A request failed", "failed unexpectedly");
        }
    }

    private static Client client(int instance) {
        return new Client(() -> INSTANCES.get(instance).url().getPort());
    }

    private static ConditionFactory soon() {
        return await().pollDelay(Duration.ZERO).atMost(Duration.ofMinutes(2));
    }

    /** As a client does, it tries again while the answer is 503. */
    private static Reply served(Callable<Reply> call) {
        return soon().until(call, reply -> reply.status() != 503);
    }

    private static JsonNode succeeded(Client client, String job) {
        JsonNode ended = soon().until(
                        () -> served(() -> client.get(job + "?wait=10"))
                                .expect(200)
                                .json(),
                        it -> it.has("finishedAt"));
        assertThat(ended.get("status").asString()).as("%s", ended).isEqualTo("succeeded");
        return ended;
    }

    private static void assertUnavailable(String server, List<Supplier<Reply>> calls) {
        calls.stream()
                .map(call -> CompletableFuture.supplyAsync(call, Thread.ofPlatform()::start))
                .toList()
                .forEach(call -> {
                    call.join().problem(503, "storage_unavailable", server);
                    assertThat(call.join().header("Retry-After")).isNotNull();
                });
    }

    @Test
    @Order(1)
    void whatOneInstanceWritesTheOthersReadAndComputeOnAtOnce() {
        for (int round = 0; round < 9; round++) {
            Client writer = client(round % 3);
            Client reader = client((round + 1) % 3);
            Client other = client((round + 2) % 3);
            writer.send("PUT", "/v1/tensors/m", json("[[%d, 1]]".formatted(round)));
            assertThat(reader.get("/v1/tensors/m").json().get("data")).hasToString("[[%d.0,1.0]]".formatted(round));
            assertThat(other.post("/v1/ops/sum?x=m", "").result()).isEqualTo("float64 %d.0".formatted(round + 1));
            reader.post("/v1/tensors/m/rows", "[10, 20]").expect(200);
            writer.send("PATCH", "/v1/tensors/m/rows", json("{'indices': [0], 'values': [[100, %d]]}".formatted(round)))
                    .expect(200);
            assertThat(other.post("/v1/ops/sum?x=m", "").result()).isEqualTo("float64 %d.0".formatted(round + 130));
        }
        first.send("DELETE", "/v1/tensors/m", new byte[0]).expect(204);
        second.get("/v1/tensors/m").expect(404);
        assertThat(folder.resolve("data/warpline.db")).doesNotExist();
    }

    @Test
    @Order(1)
    void aScratchTensorIsKnownOnlyToItsInstance() {
        third.send("PUT", "/v1/tensors/own?durable=false&ttl=600", json("[-1]")).expect(201);
        third.post("/v1/ops/abs", "{'x': 'own', 'store': {'name': 'own2', 'durable': false}}")
                .expect(200);
        assertThat(third.post("/v1/ops/sum?x=own2", "").result()).isEqualTo("float64 1.0");
        first.post("/v1/ops/sum?x=own2", "").problem(422, "unknown_name");
        assertThat(first.post("/v1/scratch/drop?prefix=own", "").json()).hasToString("{\"dropped\":0}");
        assertThat(third.post("/v1/scratch/drop?prefix=own", "").json()).hasToString("{\"dropped\":2}");
    }

    @Test
    @Order(1)
    void aProgramThatOneInstanceSavesTheOthersCall() {
        first.send("PUT", "/v1/programs/p", json("{'steps': [{'id': 'y', 'op': 'abs', 'x': [-1.5]}]}"))
                .expect(201);

        assertThat(second.post("/v1/programs/p", "").output("y")).isEqualTo("float64 [1.5]");
        assertThat(third.get("/v1/programs?prefix=%00&cursor=%00")
                        .expect(200)
                        .json()
                        .get("programs"))
                .isEmpty();
        third.send("DELETE", "/v1/programs/p", new byte[0]).expect(204);
        second.post("/v1/programs/p", "").expect(404);
    }

    @Test
    @Order(1)
    void theActuatorShowsNoSecret() {
        for (String endpoint : List.of("configprops", "env", "health", "info", "prometheus")) {
            assertThat(first.get("/actuator/" + endpoint).expect(200).text()).doesNotContain(ExternalServer.SECRET);
        }
    }

    @Test
    @Order(2)
    void aDatabaseOutageGives503AndEndsUnaided() {
        first.send("PUT", "/v1/tensors/kept", json("[1, 2]")).expect(201);
        String job = first.post("/v1/jobs", LongJob.document(20, ""), LATER)
                .expect(202)
                .header("Location");

        ExternalServer.POSTGRES.crash();
        try {
            assertUnavailable(
                    "database",
                    List.of(
                            () -> first.get("/v1/tensors/kept"),
                            () -> first.get(job),
                            () -> second.send("PUT", "/v1/tensors/kept", json("[9]")),
                            () -> second.post("/v1/ops/sum?x=kept", ""),
                            () -> third.post("/v1/ops/abs", "{'x': [1]}", LATER)));
            assertThat(third.post("/v1/ops/abs", "{'x': -1.5}").result()).isEqualTo("float64 1.5");
            third.get("/actuator/health/liveness").expect(200);
            assertThat(third.get("/actuator/prometheus").expect(200).text())
                    .contains("warpline_database_up 0.0", "warpline_device_up")
                    .doesNotContain("warpline_background_jobs");
        } finally {
            ExternalServer.POSTGRES.start();
        }

        assertThat(succeeded(second, job).at("/outputs/sum/data").asDouble()).isEqualTo(LongJob.RESULT);
        for (Client client : List.of(first, second, third)) {
            assertThat(served(() -> client.post("/v1/ops/sum?x=kept&store=total", ""))
                            .expect(200)
                            .text())
                    .contains("total");
            assertThat(served(() -> client.get("/v1/tensors/total")).json().get("data"))
                    .hasToString("3.0");
        }
    }

    @Test
    @Order(2)
    void aBucketOutageGives503AndEndsUnaided() {
        served(() -> first.send("PUT", "/v1/tensors/cold", json("[1, 2]"))).expect(201);
        String job = holdingTheQueue(() ->
                first.post("/v1/ops/negative?x=cold", "", LATER).expect(202).header("Location"));

        ExternalServer.S3.crash();
        try {
            place.sql().sql("update scheduled_tasks set execution_time = 0").update();
            assertUnavailable(
                    "bucket",
                    List.of(
                            () -> first.get("/v1/tensors/cold"),
                            () -> second.send("PUT", "/v1/tensors/cold", json("[9]")),
                            () -> second.post("/v1/ops/sum?x=cold", ""),
                            () -> third.post("/v1/ops/abs", "{'x': [1]}", LATER)));
            soon().until(() ->
                    third.get(job).json().at("/waitingFor/code").asString().equals("storage_unavailable"));
        } finally {
            ExternalServer.S3.start();
        }

        assertThat(succeeded(second, job).at("/outputs/result/data")).hasToString("[-1.0,-2.0]");
        for (Client client : List.of(first, second, third)) {
            assertThat(served(() -> client.post("/v1/ops/sum?x=cold", "")).result())
                    .isEqualTo("float64 3.0");
        }
        served(() -> second.send("PUT", "/v1/tensors/cold", json("[9]"))).expect(200);
    }

    /** What {@code submit} queues is not due until the test says so. */
    private static String holdingTheQueue(Supplier<String> submit) {
        place.sql().sql("""
                create function hold() returns trigger language plpgsql
                    as 'begin new.execution_time := 2 * new.execution_time; return new; end';
                create trigger hold before insert on scheduled_tasks for each row execute function hold()""").update();
        try {
            return submit.get();
        } finally {
            place.sql().sql("drop function hold cascade").update();
        }
    }

    @Test
    @Order(3)
    void everyJobEndsOnceThoughOneInstanceIsKilledAndOneIsPausedPastItsLease() {
        ServiceProcess paused = INSTANCES.get(1);
        ServiceProcess killed = INSTANCES.get(2);
        served(() -> first.send("PUT", "/v1/tensors/x", json("[1, 2]"))).expect(201);
        List<String> jobs = new ArrayList<>();

        submitUpTo(60, jobs, first, second, third);
        List<String> interrupted = stopWhileItRunsJobs(killed, jobs);
        killed.kill();
        submitUpTo(120, jobs, first, second);
        List<String> overtaken = stopWhileItRunsJobs(paused, jobs);
        submitUpTo(200, jobs, first);
        List<JsonNode> beforeItResumed =
                overtaken.stream().map(id -> succeeded(first, "/v1/jobs/" + id)).toList();
        paused.signal("CONT");
        submitUpTo(JOBS, jobs, first, second);
        List<JsonNode> ended = jobs.stream().map(job -> succeeded(second, job)).toList();
        paused.close(); // which waits for whatever it still had in hand

        assertThat(ended).hasSize(JOBS).containsAll(beforeItResumed);
        for (int number = 0; number < JOBS; number++) {
            String expected = "[%d.0,%d.0]".formatted(number + 1, number + 2);
            Reply stored = first.get("/v1/tensors/y" + number);
            assertThat(ended.get(number).at("/outputs/y/data")).hasToString(expected);
            assertThat(stored.json().get("data")).hasToString(expected);
            assertThat(stored.header("ETag"))
                    .contains(ended.get(number).at("/stored/0/version").toString());
        }
        // A second store would have left a second piece, which the readers' grace keeps.
        assertThat(count("pieces where name like 'y%'")).isEqualTo(JOBS);
        assertThat(count("scheduled_tasks") + count("pins") + count("tenants where open_jobs <> 0"))
                .isZero();
        Stream.concat(interrupted.stream(), overtaken.stream())
                .forEach(id -> assertThat(count("jobs where attempt > 1 and id = '" + id + "'"))
                        .isOne());
    }

    private static long count(String rows) {
        return place.sql().sql("select count(*) from " + rows).query(Long.class).single();
    }

    private static void submitUpTo(int count, List<String> jobs, Client... clients) {
        while (jobs.size() < count) {
            submit(clients[jobs.size() % clients.length], jobs, 0);
        }
    }

    /** The job numbered n stores x + n, after some products that only take time. */
    private static void submit(Client client, List<String> jobs, int products) {
        String document =
                "{'steps': [%s{'id': 'y', 'op': 'add', 'a': 'x', 'b': %d}], 'outputs': [%s'y'], 'store': {'y': 'y%2$d'}}"
                        .formatted(
                                products == 0 ? "" : LongJob.steps(products) + ", ",
                                jobs.size(),
                                products == 0 ? "" : "'sum', ");
        String key = "job " + jobs.size();
        jobs.add(served(() -> client.post("/v1/jobs", document, "Prefer", "respond-async", "Idempotency-Key", key))
                .expect(202)
                .header("Location"));
    }

    /** Hands an instance slow jobs until SIGSTOP catches it early in some, and gives their ids. */
    private static List<String> stopWhileItRunsJobs(ServiceProcess instance, List<String> jobs) {
        Supplier<List<String>> held = () -> place.sql()
                .sql("""
                select id from jobs join scheduled_tasks on task_instance = id
                where status = 'running' and steps > 1 and steps_done < 5 and picked and picked_by like ?""")
                .param(instance.pid() + "@%")
                .query(String.class)
                .list();
        while (true) {
            soon().until(() -> count("scheduled_tasks where not picked") == 0);
            assertThat(jobs).as("jobs sent before one ran there").hasSizeLessThan(200);
            submit(new Client(() -> instance.url().getPort()), jobs, 20);
            soon().until(() -> count("jobs where status = 'queued'") == 0);
            instance.signal("STOP");
            List<String> ids = held.get();
            if (!ids.isEmpty()) {
                return ids;
            }
            instance.signal("CONT");
        }
    }
}

package io.warpline.job;

import static org.awaitility.Awaitility.await;

import io.warpline.executor.CuedDevice;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.format.json.Json;
import io.warpline.job.launch.Policies;
import io.warpline.job.webhook.Receiver;
import io.warpline.job.webhook.WebhookPolicy;
import io.warpline.memory.HostMemory;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.store.ObservedBlobFiles;
import io.warpline.store.Storage;
import io.warpline.store.StorageLocation;
import io.warpline.store.StoreFixture;
import io.warpline.store.blob.Content;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Retention;
import io.warpline.store.tensor.Snapshot;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Builds the service below HTTP, on a device that stalls or fails on cue. No job runs until {@link #start}. */
final class JobFixture implements AutoCloseable {
    static final String TENANT = "a";
    static final HostAllocator MEMORY = bytes -> Arena.ofAuto().allocate(bytes, 16);
    static final JobReader READER = new JobReader(1000);
    static final int MAX_OPEN = 100;
    static final int TENANTS = 2;
    static final WebhookPolicy WEBHOOKS = new WebhookPolicy(
            List.of("127.0.0.1"), Map.of(TENANT, Receiver.SECRET, "b", Receiver.SECRET), _ -> Optional.empty());

    final CuedDevice device;
    final HostMemory hostMemory = new HostMemory(1 << 24);
    final ExecutorPool pool;
    final Storage storage;
    final SynchronousJobs waiting;
    final BackgroundJobs jobs;
    final Programs programs;
    private final AtomicInteger stalled = new AtomicInteger();
    volatile ObservedBlobFiles.Observer observer = step -> {};
    volatile Duration ahead = Duration.ZERO;

    JobFixture(StorageLocation location) {
        this(location, 4, 16);
    }

    JobFixture(StorageLocation location, int lanes, int maxWaiting) {
        this(location, lanes, maxWaiting, "cpu");
    }

    JobFixture(StorageLocation location, int lanes, int maxWaiting, String deviceId) {
        device = new CuedDevice(deviceId);
        JobListener nobody = new JobListener() {};
        InstantSource clock = () -> Instant.now().plus(ahead);
        pool = new ExecutorPool(List.of(device), "", new ExecutorPool.Sizing(lanes, maxWaiting, _ -> 1 << 26), nobody);
        storage = location.open(clock, pool::forget, step -> observer.at(step));
        JobRunner runner = new JobRunner(pool, nobody, 8, true, Policies.NOBODY);
        waiting = new SynchronousJobs(runner, storage);
        programs = new Programs(runner, storage);
        var sizing = new BackgroundJobs.Sizing(2, MAX_OPEN, () -> TENANTS, Duration.ofHours(24), Duration.ofMillis(50));
        jobs = new BackgroundJobs(runner, hostMemory, storage, clock, sizing, WEBHOOKS);
    }

    JobFixture start() {
        jobs.start();
        return this;
    }

    /** Reads a job document that is written with single quotes. */
    static JobSpec spec(String document) {
        return READER.readJob(Json.read(document.replace('\'', '"'), MEMORY).fields(), Map.of());
    }

    String submit(String document) {
        return submit(spec(document));
    }

    String submit(JobSpec spec) {
        return submit(TENANT, spec);
    }

    String submit(String tenant, JobSpec spec) {
        return jobs.submit(tenant, spec, MEMORY, storage.keys().claim(tenant, null))
                .id();
    }

    void delete(String id) {
        jobs.delete(TENANT, id, storage.keys().claim(TENANT, null));
    }

    JobResult run(JobSpec spec) {
        return waiting.run(TENANT, spec, null, MEMORY, System.nanoTime(), _ -> {})
                .result();
    }

    Job job(String id) {
        return jobs.await(TENANT, id, Duration.ZERO, MEMORY);
    }

    Job finish(String id) {
        return jobs.await(TENANT, id, Duration.ofSeconds(30), MEMORY);
    }

    List<Double> output(String id, String name) {
        finish(id);
        jobs.result(TENANT, id, MEMORY);
        return values(jobs.outputs(TENANT, id, List.of(name), MEMORY).get(name));
    }

    static HostTensor tensor(String json) {
        return ((BareValues) Json.read(json, MEMORY).operand()).toTensor(DType.FLOAT64, MEMORY);
    }

    static TensorSource.Key key(String name) {
        return new TensorSource.Key(TENANT, name);
    }

    long put(String name, String json) {
        var tensors = storage.tensors();
        return StoreFixture.commit(
                        storage,
                        tensors.stagePut(key(name), Content.of(tensor(json)), Retention.LASTING, Precondition.NONE))
                .info()
                .version();
    }

    /** Null if there is no such tensor. */
    List<Double> read(String name) {
        try (Snapshot snapshot = storage.tensors().snapshot(TENANT, Set.of(name))) {
            return snapshot.find(name)
                    .map(tensor -> values(
                            tensor.readRows(0, snapshot.info(name).orElseThrow().rows(), MEMORY)))
                    .orElse(null);
        }
    }

    static List<Double> values(HostTensor tensor) {
        return LongStream.range(0, tensor.shape().size())
                .mapToObj(index -> tensor.get(index).asDouble())
                .toList();
    }

    long count(String table) {
        return storage.database()
                .read(tx -> tx.sql("select count(*) from " + table)
                        .query(Long.class)
                        .single());
    }

    /** Holds every kernel until the latch opens or its job is stopped. */
    CountDownLatch stall() {
        CountDownLatch release = new CountDownLatch(1);
        device.cue = bindings -> {
            stalled.incrementAndGet();
            while (release.getCount() > 0) {
                bindings.checkpoint();
                LockSupport.parkNanos(1_000_000);
            }
        };
        return release;
    }

    /** A job shows as running before its first kernel, which is when it reads the cue. */
    void awaitStalled(int kernels) {
        until(() -> stalled.get() >= kernels);
    }

    void awaitRunning(String id) {
        until(() -> job(id).status() == Job.Status.RUNNING);
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    @Override
    public void close() {
        jobs.stop();
        storage.close();
        pool.close();
    }
}

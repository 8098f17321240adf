package io.warpline.executor;

import static org.awaitility.Awaitility.await;

import io.warpline.backend.Device;
import io.warpline.memory.HostMemory;
import io.warpline.plan.Graphs;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** A pool of cued devices, and jobs on it that each give one number. */
public final class PoolFixture implements AutoCloseable {
    public static final long MIB = 1 << 20;

    record Job(JobControl control, CompletableFuture<Answer> answer) {
        Code failure() {
            return answer.handle((_, thrown) -> ((Problem) thrown.getCause()).code())
                    .join();
        }

        double value() {
            return answer.join().value;
        }
    }

    record Answer(double value, String device, long uploadedBytes) {}

    final List<CuedDevice> devices;
    final CuedDevice device;
    final ExecutorPool pool;
    final HostMemory host = new HostMemory(1024 * MIB);
    final List<String> losses = new CopyOnWriteArrayList<>();
    /** The results that jobs may leave on their device. */
    volatile Set<String> toHold = Set.of();

    PoolFixture(int lanes, int maxWaiting, long budget, String... ids) {
        this(
                new ExecutorPool.Sizing(lanes, maxWaiting, _ -> budget),
                Arrays.stream(ids).map(CuedDevice::new).toList());
    }

    PoolFixture(ExecutorPool.Sizing sizing, List<CuedDevice> devices) {
        this.devices = devices;
        device = devices.getFirst();
        JobListener listener = new JobListener() {
            @Override
            public void deviceLost(String id, String reason) {
                losses.add(id + ": " + reason);
            }
        };
        pool = new ExecutorPool(List.<Device>copyOf(devices), "", sizing, listener);
    }

    /** Holds {@code bytes} of ones on the device, and gives the last of them. */
    static Invocation holding(long bytes) {
        return Graphs.steps(
                "{'id': 'ones', 'op': 'full', 'shape': %d, 'value': 1, 'dtype': 'int8'}".formatted(bytes),
                "{'id': 'last', 'op': 'slice', 'x': 'ones', 'start': -1}");
    }

    Job start(Invocation program) {
        return start(program, Duration.ofSeconds(30));
    }

    Job start(Invocation program, Duration timeout) {
        return start(program, new JobControl(timeout));
    }

    Job start(Invocation program, JobControl control) {
        return new Job(control, CompletableFuture.supplyAsync(() -> run(program, control), Thread::startVirtualThread));
    }

    Answer run(Invocation program) {
        return run(program, new JobControl(Duration.ofSeconds(30)));
    }

    private Answer run(Invocation program, JobControl control) {
        try (HostMemory.Scope scope = host.openScope()) {
            ExecutorPool.Placement placed = pool.place("auto", program);
            DeviceExecutor executor = placed.executor();
            Outcome outcome = executor.run(program, scope, control, Optional::empty, toHold);
            double value = outcome.results().values().iterator().next().get(0).asDouble();
            return new Answer(value, executor.device().id(), outcome.uploadedBytes());
        }
    }

    /** Starts a job that stays on its lane of the first device until the latch opens or it is stopped. */
    Job stall(Invocation program, CountDownLatch release) {
        return stall(program, release, new JobControl(Duration.ofSeconds(30)));
    }

    Job stall(Invocation program, CountDownLatch release, JobControl control) {
        CountDownLatch entered = new CountDownLatch(1);
        device.cue = bindings -> {
            device.cue = _ -> {};
            entered.countDown();
            while (release.getCount() > 0) {
                bindings.checkpoint();
                LockSupport.parkNanos(1_000_000);
            }
        };
        Job job = start(program, control);
        until(() -> entered.getCount() == 0);
        return job;
    }

    /** Starts a job, and sees it join the first device's queue. */
    Job enqueue(Invocation program) {
        return enqueue(program, new JobControl(Duration.ofSeconds(30)));
    }

    Job enqueue(Invocation program, JobControl control) {
        int before = status().waitingJobs();
        Job job = start(program, control);
        until(() -> status().waitingJobs() == before + 1);
        return job;
    }

    DeviceStatus status() {
        return pool.executors().getFirst().status();
    }

    public static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(1)).until(condition);
    }

    @Override
    public void close() {
        pool.close();
    }
}

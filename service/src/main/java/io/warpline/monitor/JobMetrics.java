package io.warpline.monitor;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.search.Search;
import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.executor.Phase;
import io.warpline.op.Op;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.Step.LoopStep;
import io.warpline.primitive.UserKernel;
import io.warpline.problem.Code;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.stereotype.Component;

/**
 * Counts jobs, and keeps a histogram of each phase. Every counter is there from the start, at 0, since Prometheus's
 * {@code rate} misses an increase that comes before a series' first sample. A histogram appears with its first job.
 */
@Component
class JobMetrics implements JobListener, SmartInitializingSingleton {
    /** The problems that a job can meet once it has a plan. */
    private static final List<Code> FAILURES = List.of(
            Code.INVALID_DATA,
            Code.NOT_CONVERGED,
            Code.TOO_LARGE,
            Code.KERNEL_REFUSED,
            Code.LIBRARY_MISSING,
            Code.QUEUE_FULL,
            Code.MEMORY_FULL,
            Code.TIMEOUT,
            Code.CANCELLED,
            Code.SHUTTING_DOWN,
            Code.DEVICE_LOST,
            Code.STORAGE_UNAVAILABLE,
            Code.STORAGE_REFUSED,
            Code.DATA_DAMAGED,
            Code.INTERNAL);

    /** 10 µs, 30 µs, 100 µs and so on to 30 s: few, since each is a series for every op, device and phase. */
    static final Duration[] BUCKETS = LongStream.iterate(10_000, nanos -> nanos * 10)
            .limit(7)
            .flatMap(nanos -> LongStream.of(nanos, 3 * nanos))
            .mapToObj(Duration::ofNanos)
            .toArray(Duration[]::new);

    /** Looked up once, so that recording a job builds no tags. */
    private record Meters(Counter succeeded, Map<Phase, Timer> phases, Counter uploaded, Counter downloaded) {}

    private final MeterRegistry registry;
    private final Map<Workload, Meters> byWorkload = new ConcurrentHashMap<>();
    private final ProgramLabels programs = new ProgramLabels(System::nanoTime, this::remove);

    /** The pool is made after its listeners. */
    private final ObjectProvider<ExecutorPool> pool;

    JobMetrics(MeterRegistry registry, ObjectProvider<ExecutorPool> pool) {
        this.registry = registry;
        this.pool = pool;
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<String> labels = Stream.concat(
                        Catalogue.ops().stream().map(Op::name),
                        Stream.of("job", LoopStep.OP, UserKernel.NAME, ProgramLabels.OTHERS))
                .toList();
        for (DeviceExecutor executor : pool.getObject().executors()) {
            String device = executor.device().id();
            transfers(device, "upload");
            transfers(device, "download");
            labels.forEach(label -> registerOutcomes(new Workload(label, device)));
        }
    }

    private void registerOutcomes(Workload workload) {
        outcomes(workload, "succeeded");
        FAILURES.forEach(code -> outcomes(workload, code.wireName()));
    }

    @Override
    public void succeeded(Success job) {
        Meters meters =
                byWorkload.computeIfAbsent(new Workload(programs.admit(job.label()), job.device()), this::register);
        meters.succeeded().increment();
        meters.phases()
                .forEach((phase, timer) -> timer.record(job.nanos().getOrDefault(phase, 0L), TimeUnit.NANOSECONDS));
        meters.uploaded().increment((double) job.uploadedBytes());
        meters.downloaded().increment((double) job.downloadedBytes());
    }

    @Override
    public void failed(Failure job) {
        outcomes(
                        new Workload(programs.admit(job.label()), job.device()),
                        job.code().wireName())
                .increment();
    }

    private void remove(String label) {
        byWorkload.keySet().removeIf(workload -> workload.op().equals(label));
        Search.in(registry).tag("op", label).meters().forEach(registry::remove);
    }

    private Meters register(Workload workload) {
        registerOutcomes(workload); // A program's counters can't be there from the start.
        Map<Phase, Timer> phases = new EnumMap<>(Phase.class);
        for (Phase phase : Phase.values()) {
            phases.put(
                    phase,
                    Timer.builder("warpline.job.phase")
                            .description("Time that successful jobs spent in each phase")
                            .tags(tags(workload).and("phase", phase.wireName()))
                            .serviceLevelObjectives(BUCKETS)
                            .register(registry));
        }
        return new Meters(
                outcomes(workload, "succeeded"),
                phases,
                transfers(workload.device(), "upload"),
                transfers(workload.device(), "download"));
    }

    private Counter outcomes(Workload workload, String outcome) {
        return Counter.builder("warpline.jobs")
                .description("Jobs that were planned, by outcome: succeeded, or the problem's code")
                .tags(tags(workload).and("outcome", outcome))
                .register(registry);
    }

    private Counter transfers(String device, String direction) {
        return Counter.builder("warpline.transferred")
                .description("Data that successful jobs copied to and from the device")
                .baseUnit("bytes")
                .tags("device", device, "direction", direction)
                .register(registry);
    }

    private static Tags tags(Workload workload) {
        return Tags.of("op", workload.op(), "device", workload.device());
    }
}

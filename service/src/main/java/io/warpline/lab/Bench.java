package io.warpline.lab;

import io.warpline.backend.Device;
import io.warpline.backend.Kernel;
import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.JobControl;
import io.warpline.executor.KernelRun;
import io.warpline.executor.Outcome;
import io.warpline.executor.Phase;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One run of an experiment: its parameters, and its rows so far. A variant is one job that is checked and then others
 * that are timed. Each queues like any job, and all share one deadline.
 */
final class Bench {
    /** The CPU's kernels are Java, and slow until the JVM has compiled them. So a short timing is done over for this long. */
    private static final long JIT_NANOS_A_REPEAT = 15_000_000;

    private final DeviceExecutor executor;
    private final DeviceExecutor cpu;
    private final Map<String, Object> parameters;
    private final HostAllocator memory;
    private final HostAllocator outputs;
    private final JobControl control;
    private final List<Row> rows = new ArrayList<>();
    private final List<Lab.Skipped> skipped = new ArrayList<>();

    Bench(
            DeviceExecutor executor,
            DeviceExecutor cpu,
            Map<String, Object> parameters,
            HostAllocator memory,
            JobControl control) {
        this.executor = executor;
        this.cpu = cpu;
        this.parameters = parameters;
        this.memory = memory;
        this.outputs = new ReusedMemory(memory);
        this.control = control;
    }

    int get(Parameter.Bounded parameter) {
        return (Integer) Objects.requireNonNull(parameters.get(parameter.name()));
    }

    String get(Parameter.Choice parameter) {
        return (String) Objects.requireNonNull(parameters.get(parameter.name()));
    }

    Device device() {
        return executor.device();
    }

    HostAllocator memory() {
        return memory;
    }

    /** Times a variant's kernel alone. */
    Row measure(Trial trial) {
        return measure(trial, executor, () -> kernelTimes(trial, executor));
    }

    /** The same on the CPU, whichever device the experiment runs on. */
    Row measureOnCpu(Trial trial) {
        DeviceExecutor on = device().isGpu() ? cpu : executor;
        return measure(trial, on, () -> kernelTimes(trial, on));
    }

    /** Times a variant's kernel together with the upload of its inputs and the download of its output. */
    Row measureWithCopies(Trial trial) {
        Invocation job = trial.whole();
        return measure(
                trial,
                executor,
                () -> LongStream.generate(() -> timeWithCopies(job))
                        .limit(get(Lab.REPEATS))
                        .toArray());
    }

    /** Does some measuring, or notes that the device refused it. */
    void unlessRefused(String variant, Runnable measuring) {
        try {
            measuring.run();
        } catch (Problem problem) {
            if (problem.code() != Code.KERNEL_REFUSED && problem.code() != Code.LIBRARY_MISSING) {
                throw problem;
            }
            skip(variant, problem.detail());
        }
    }

    void skip(String variant, String reason) {
        skipped.add(new Lab.Skipped(variant, reason));
    }

    List<Row> rows() {
        return rows;
    }

    List<Lab.Skipped> skipped() {
        return skipped;
    }

    private Row measure(Trial trial, DeviceExecutor on, Supplier<long[]> timing) {
        Invocation job = trial.checking();
        Outcome checked = on.run(job, outputs, control);
        boolean right =
                checked.results().values().stream().allMatch(it -> trial.check().test(it.data()));

        KernelRun ran = checked.kernels().getLast();
        Row row = new Row(trial.variant(), on.device().id(), ran.name(), right ? timing.get() : new long[0]);
        ran.geometry()
                .ifPresent(it -> row.with("blocks", it.grid().count())
                        .with("threads", it.block().count()));
        Kernel planned = on.plan(job).kernels().getLast().kernel();
        planned.resources().filter(_ -> planned.name().equals(ran.name())).ifPresent(row::withResources);
        rows.add(row);
        return row;
    }

    /** One more run goes first, to warm up and to let the host get ahead of the device. */
    private long[] kernelTimes(Trial trial, DeviceExecutor on) {
        int repeats = get(Lab.REPEATS);
        Invocation job = trial.repeating(repeats + 1);
        long warmAt = System.nanoTime() + (on.device().isGpu() ? 0 : repeats * JIT_NANOS_A_REPEAT);
        List<KernelRun> runs = on.run(job, outputs, control).kernels();
        while (System.nanoTime() - warmAt < 0) {
            runs = on.run(job, outputs, control).kernels();
        }
        return runs.stream()
                .skip(runs.size() - (long) repeats)
                .mapToLong(KernelRun::nanos)
                .toArray();
    }

    private long timeWithCopies(Invocation job) {
        Outcome outcome = executor.run(job, outputs, control);
        return Stream.of(Phase.UPLOAD, Phase.COMPUTE, Phase.DOWNLOAD)
                .mapToLong(phase -> Objects.requireNonNull(outcome.nanos().get(phase)))
                .sum();
    }
}

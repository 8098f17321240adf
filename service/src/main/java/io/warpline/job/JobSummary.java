package io.warpline.job;

import io.warpline.backend.Kernel.Geometry;
import io.warpline.executor.KernelRun;
import io.warpline.executor.Phase;
import io.warpline.plan.Notes;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.user.KernelReport;
import io.warpline.store.tensor.Receipt;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * A job's result without its outputs' elements, as it is saved in the database. It holds only plain values, so that the
 * executor's own types can change.
 */
public record JobSummary(
        String device,
        List<Output> outputs,
        List<Kernel> kernels,
        Map<String, Long> nanos,
        List<Receipt> stored,
        @Nullable Map<String, Long> seeds,
        @Nullable List<SavedProblem> warnings) {

    public record Output(String name, String dtype, List<Long> shape) {}

    public record Kernel(
            String name,
            List<String> steps,
            @Nullable List<Integer> grid,
            @Nullable List<Integer> block,
            long nanos,
            @Nullable Launch launch) {

        static Kernel of(KernelRun run) {
            return new Kernel(
                    run.name(),
                    run.steps(),
                    run.geometry().map(it -> it.grid().toList()).orElse(null),
                    run.geometry().map(it -> it.block().toList()).orElse(null),
                    run.nanos(),
                    run.report().map(Launch::of).orElse(null));
        }

        KernelRun toRun() {
            Optional<Geometry> geometry = grid == null || block == null
                    ? Optional.empty()
                    : Optional.of(new Geometry(extents(grid), extents(block)));
            return new KernelRun(
                    name, steps, geometry, nanos, Optional.ofNullable(launch).map(Launch::toReport));
        }

        private static Dim3 extents(List<Integer> list) {
            return new Dim3(list.get(0), list.get(1), list.get(2));
        }
    }

    /**
     * A {@link KernelReport}.
     *
     * @param times the number of launches, and then their least, median and greatest nanoseconds
     */
    public record Launch(
            String entry,
            String log,
            int registers,
            int sharedBytes,
            int spillBytes,
            @Nullable Double occupancy,
            @Nullable String printed,
            @Nullable List<Long> times) {

        static Launch of(KernelReport report) {
            KernelReport.Times times = report.times();
            return new Launch(
                    report.entry(),
                    report.log(),
                    report.registers(),
                    report.sharedBytes(),
                    report.spillBytes(),
                    report.occupancy(),
                    report.printed(),
                    times == null
                            ? null
                            : List.of(
                                    (long) times.launches(), times.minNanos(), times.medianNanos(), times.maxNanos()));
        }

        KernelReport toReport() {
            return new KernelReport(
                    entry,
                    log,
                    registers,
                    sharedBytes,
                    spillBytes,
                    occupancy,
                    printed,
                    times == null
                            ? null
                            : new KernelReport.Times(
                                    times.get(0).intValue(), times.get(1), times.get(2), times.get(3)));
        }
    }

    static JobSummary of(JobResult result, List<Receipt> stored) {
        Map<String, Long> nanos = new LinkedHashMap<>();
        result.nanos().forEach((phase, time) -> nanos.put(phase.wireName(), time));
        Notes notes = result.notes();
        return new JobSummary(
                result.device(),
                result.outputs().entrySet().stream()
                        .map(output -> new Output(
                                output.getKey(),
                                output.getValue().dtype().toString(),
                                output.getValue().shape().toList()))
                        .toList(),
                result.kernels().stream().map(Kernel::of).toList(),
                nanos,
                stored,
                notes.seeds().isEmpty() ? null : notes.seeds(),
                notes.warnings().isEmpty()
                        ? null
                        : notes.warnings().stream().map(SavedProblem::of).toList());
    }

    /** The result that this sums up, given its outputs. */
    public JobResult toResult(String id, SequencedMap<String, HostTensor> elements) {
        return new JobResult(id, device, elements, new LinkedHashMap<>(), Map.of(), kernelRuns(), phases(), notes(), 1);
    }

    public Notes notes() {
        return new Notes(
                new LinkedHashMap<>(seeds == null ? Map.of() : seeds),
                warnings == null
                        ? List.of()
                        : warnings.stream().map(SavedProblem::toProblem).toList());
    }

    public SequencedMap<String, TensorType> outputTypes() {
        SequencedMap<String, TensorType> types = new LinkedHashMap<>();
        outputs.forEach(
                output -> types.put(output.name, new TensorType(DType.named(output.dtype), Shape.of(output.shape))));
        return types;
    }

    public List<KernelRun> kernelRuns() {
        return kernels.stream().map(Kernel::toRun).toList();
    }

    public Map<Phase, Long> phases() {
        Map<Phase, Long> phases = new EnumMap<>(Phase.class);
        for (Phase phase : Phase.values()) {
            phases.put(phase, nanos.getOrDefault(phase.wireName(), 0L));
        }
        return phases;
    }
}

package io.warpline.executor.batch;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.backend.Device;
import io.warpline.plan.Invocation;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Plan;
import io.warpline.plan.Program;
import io.warpline.plan.Step.CallStep;
import io.warpline.plan.TensorPattern.Free;
import io.warpline.plan.analysis.RowIndependence;
import io.warpline.plan.cache.PlanCache;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds the jobs that can share a pass: searches of a stored corpus, and calls of programs that keep their rows apart. */
public final class Batcher {
    /** The longest that a batch's calls may take one by one, on a GPU. A longer batch would mostly delay them. */
    private static final double MAX_GPU_MICROS = 50_000;

    /** The same on the CPU, in the units of {@link Plan#work()}. */
    private static final double MAX_CPU_WORK = 1 << 26;

    /** Well below {@link RowIndependence#PROBE_ROWS}. */
    private static final double MAX_ROWS = 1024;

    /** A call that would fill more of a batch than this runs alone. */
    private static final double MAX_SHARE = 0.5;

    private static final int FINDINGS_PER_PROGRAM = 64;

    /**
     * A job that has been checked and placed on a device.
     *
     * @param invocation the job as it would run alone
     * @param plan the same on its device
     */
    public record Job(
            String tenant,
            JobSpec spec,
            Function<String, Optional<TensorSource>> storedTensors,
            HostAllocator memory,
            Invocation invocation,
            Plan plan,
            Device device) {}

    /** All that decides whether one program's rows stay apart. */
    private record Shapes(Map<String, Long> extents, List<TensorType> stored) {}

    private final PlanCache plans;
    private final int maxRank;
    private final Cache<Program, Cache<Shapes, RowIndependence>> findings =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    public Batcher(PlanCache plans, int maxRank) {
        this.plans = plans;
        this.maxRank = maxRank;
    }

    /** What a job needs to join a batch, if it can. */
    public Optional<Batchable> batchable(Job job) {
        try {
            return BatchableSearch.of(job.invocation)
                    .or(() -> job.spec.soleCall().flatMap(call -> batchable(job, call)));
        } catch (Problem shortOfMemory) {
            return Optional.empty(); // It has all that it needs to run alone.
        }
    }

    private Optional<Batchable> batchable(Job job, CallStep call) {
        Optional<Free> rowExtent = RowIndependence.rowExtent(call.program());
        double timeShare =
                job.device.isGpu() ? job.plan.estimatedMicros() / MAX_GPU_MICROS : job.plan.work() / MAX_CPU_WORK;
        if (rowExtent.isEmpty()
                || timeShare > MAX_SHARE
                || !job.invocation.notes().warnings().isEmpty()) {
            return Optional.empty();
        }
        CallArguments arguments = CallArguments.of(job, call, rowExtent.get()).orElse(null);
        if (arguments == null || arguments.rows() == 0) {
            return Optional.empty();
        }
        long bytes = arguments.bytes()
                + job.plan.graph().results().values().stream()
                        .mapToLong(result -> result.type().bytes())
                        .sum();
        double sizeShare = Math.max((double) arguments.rows() / MAX_ROWS, (double) bytes / Batchable.MAX_BYTES);
        return sizeShare > MAX_SHARE
                ? Optional.empty()
                : BatchableCall.of(
                        job,
                        arguments,
                        finding(job, call.program(), arguments.extents()),
                        Math.max(timeShare, sizeShare),
                        plans);
    }

    private RowIndependence finding(Job job, Program program, Map<String, Long> extents) {
        List<TensorType> stored = job.invocation.stored().values().stream()
                .map(TensorSource::type)
                .toList();
        return findings.get(program, _ -> newFindings())
                .get(
                        new Shapes(extents, stored),
                        _ -> RowIndependence.of(program, extents, job.storedTensors, job.memory, maxRank));
    }

    private static Cache<Shapes, RowIndependence> newFindings() {
        return Caffeine.newBuilder()
                .maximumSize(FINDINGS_PER_PROGRAM)
                .executor(Runnable::run)
                .build();
    }
}

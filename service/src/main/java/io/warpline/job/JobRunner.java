package io.warpline.job;

import com.github.f4b6a3.ulid.Ulid;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.executor.batch.Batchable;
import io.warpline.executor.batch.Batcher;
import io.warpline.job.launch.JobKernels;
import io.warpline.job.launch.LaunchPolicy;
import io.warpline.plan.Invocation;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Program;
import io.warpline.plan.analysis.ProgramCheck;
import io.warpline.plan.cache.PlanCache;
import io.warpline.primitive.UserKernel;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorSource;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Plans a job and places it on a device. Synchronous and background jobs both pass through here. */
public final class JobRunner {
    /** The plan cache gets this fraction of the heap, beside the part that requests share. */
    private static final int CACHE_DIVISOR = 16;

    private final ExecutorPool pool;
    private final JobListener listener;
    private final int maxRank;
    private final LaunchPolicy launchPolicy;
    private final PlanCache plans;
    private final Optional<Batcher> batcher;

    /** With {@code batching}, jobs that wait together share a pass where they can. */
    public JobRunner(
            ExecutorPool pool, JobListener listener, int maxRank, boolean batching, LaunchPolicy launchPolicy) {
        this.launchPolicy = launchPolicy;
        this.pool = pool;
        this.listener = listener;
        this.maxRank = maxRank;
        // An entry may come to hold a plan for each device.
        this.plans = new PlanCache(
                Runtime.getRuntime().maxMemory()
                        / CACHE_DIVISOR
                        / pool.serving().size(),
                maxRank);
        this.batcher = batching ? Optional.of(new Batcher(plans, maxRank)) : Optional.empty();
    }

    /**
     * Validates a job, and chooses its device and kernels. Nothing runs yet.
     *
     * @param stored finds a stored tensor by its name
     * @param memory holds the job's inputs, and will hold its results
     * @param receivedAt when the request arrived, by {@link System#nanoTime()}
     */
    public PreparedJob prepare(
            String tenant,
            JobSpec spec,
            Function<String, Optional<TensorSource>> stored,
            HostAllocator memory,
            long receivedAt) {
        JobKernels kernels = kernelsOf(tenant, spec, memory);
        Invocation invocation = plans.invocation(tenant, spec, stored, memory, kernels);
        ExecutorPool.Placement placed = pool.place(spec.options().device(), invocation);
        if (!placed.executor().device().isGpu() && !spec.options().dryRun() && spec.launches()) {
            throw UserKernel.needsGpu();
        }
        Supplier<Optional<Batchable>> batchable = () -> batcher.flatMap(it -> it.batchable(new Batcher.Job(
                tenant,
                spec,
                stored,
                memory,
                invocation,
                placed.plan(),
                placed.executor().device())));
        return new PreparedJob(
                Ulid.fast().toString(),
                spec,
                placed.executor(),
                invocation,
                batchable,
                kernels,
                memory,
                listener,
                receivedAt);
    }

    /** Validates a program as {@link #prepare} does a job, its device and its kernels included. */
    ProgramCheck.Result check(
            String tenant, Program program, Function<String, Optional<TensorSource>> stored, HostAllocator memory) {
        ProgramCheck.Result checked =
                ProgramCheck.check(program, stored, memory, maxRank, kernelsOf(tenant, program.body(), memory));
        try {
            pool.place(program.body().options().device(), checked.invocation());
        } catch (Problem problem) {
            throw program.model().isPresent() && problem.code() == Code.TOO_LARGE
                    ? problem.withAdvice("put a smaller model, try precision=float16, or give the device more memory")
                    : problem;
        }
        return checked;
    }

    /** A tenant who may not launch is refused here, before the plan cache is asked. */
    private JobKernels kernelsOf(String tenant, JobSpec spec, HostAllocator memory) {
        if (spec.launches()) {
            launchPolicy.require(tenant);
        }
        Duration timeout = Objects.requireNonNullElse(spec.options().timeout(), PreparedJob.SYNCHRONOUS_TIMEOUT);
        return new JobKernels(launchPolicy.compiler(), pool, tenant, spec.options(), memory, timeout);
    }

    /** Checks the device of a job that can't be planned yet. */
    void requireDevice(JobSpec spec) {
        pool.requireDevice(spec.options().device());
    }

    /** Whether a new job would have to wait, whichever device took it. */
    boolean isBacklogged() {
        return pool.serving().stream().allMatch(executor -> executor.status().waitingJobs() > 0);
    }

    boolean hasLostDevice() {
        return pool.executors().stream().anyMatch(executor -> executor.status().lost());
    }
}

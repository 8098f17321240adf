package io.warpline.job.launch;

import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobControl;
import io.warpline.op.catalogue.launch.TenantCompiler;
import io.warpline.plan.JobSpec;
import io.warpline.primitive.UserKernel;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelCode;
import io.warpline.primitive.user.KernelCompiler;
import io.warpline.tensor.HostAllocator;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compiles the kernels of one job or program for its planner. In a dry run it keeps them, for the reply. */
public final class JobKernels implements TenantCompiler {
    /** What a kernel is compiled for when the job has no GPU. */
    private static final String DEFAULT_ARCHITECTURE = "sm_90";

    private final KernelCompiler compiler;
    private final ExecutorPool pool;
    private final String tenant;
    private final JobSpec.Options options;
    private final HostAllocator memory;
    private final Duration timeout;

    /** Starts with the first kernel, so a job that has none pays nothing for it. */
    private @Nullable JobControl clock;

    /** Each launch has a {@link KernelCode} of its own, which its primitive holds too. */
    private final IdentityHashMap<KernelCode, CompiledKernel> kept = new IdentityHashMap<>(0);

    /** @param timeout how long all of the compiling may take */
    public JobKernels(
            KernelCompiler compiler,
            ExecutorPool pool,
            String tenant,
            JobSpec.Options options,
            HostAllocator memory,
            Duration timeout) {
        this.compiler = compiler;
        this.pool = pool;
        this.tenant = tenant;
        this.options = options;
        this.memory = memory;
        this.timeout = timeout;
    }

    @Override
    public Compiled compile(KernelCode code, @Nullable String architecture) {
        String target = architecture != null
                ? architecture
                : pool.architecture(options.device()).orElse(DEFAULT_ARCHITECTURE);
        if (clock == null) {
            clock = new JobControl(timeout);
        }
        CompiledKernel kernel = compiler.compile(tenant, code, target, clock::checkpoint);
        if (options.dryRun()) {
            memory.useHeap((long) kernel.image().length + kernel.ptx().length());
            kept.put(code, kernel);
        }
        return new Compiled(tenant, kernel.signature());
    }

    /** What the compiler made of one of a dry run's launches. */
    public CompiledKernel compiled(UserKernel launch) {
        return Objects.requireNonNull(kept.get(launch.code()));
    }
}

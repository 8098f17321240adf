package io.warpline.op.catalogue.launch;

import io.warpline.primitive.user.KernelCode;
import io.warpline.primitive.user.KernelSignature;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import org.jspecify.annotations.Nullable;

/** Compiles the kernels of one tenant's job while it is planned, since the types of a launch's outputs are its pointers'. */
@FunctionalInterface
public interface TenantCompiler {
    /** For plans that are made for no tenant. */
    TenantCompiler NONE = (_, _) -> {
        throw new Problem(Code.FORBIDDEN, "a kernel can't be launched from here; use /v1/ops/launch, or a program.");
    };

    /** A kernel that compiles, and the tenant whose worker process is to run it. */
    record Compiled(String tenant, KernelSignature signature) {}

    /**
     * Compiles a kernel, or throws the reason why not.
     *
     * @param architecture null for that of the job's device
     */
    Compiled compile(KernelCode code, @Nullable String architecture);
}

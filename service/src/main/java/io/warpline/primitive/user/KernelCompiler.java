package io.warpline.primitive.user;

/** Compiles users' kernels, and keeps recent results for each tenant. Any thread may call it. */
public interface KernelCompiler {
    /**
     * Compiles a kernel, or finds it compiled.
     *
     * @param architecture such as {@code sm_90}
     * @param checkpoint is called while this waits, and throws if the wait should end
     * @throws io.warpline.problem.Problem if it does not compile, or this host cannot compile it safely
     */
    CompiledKernel compile(String tenant, KernelCode code, String architecture, Runnable checkpoint);
}

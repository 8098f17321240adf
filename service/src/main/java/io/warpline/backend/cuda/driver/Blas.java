package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.DeviceMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasStatus;

/** cuBLAS, loaded through one of its bindings. */
public final class Blas {
    /**
     * One cuBLAS handle, which starts as not yet created. Each method is the call of that name, and returns its status.
     * JCublas links to cuBLAS 12 alone, so there are two bindings.
     */
    interface Binding {
        int create();

        int setStream(GpuStream stream);

        int setWorkspace(DeviceMemory workspace);

        int setMathMode(int mode);

        int getVersion(int[] version);

        /** {@code cublasGemmStridedBatchedEx}, with alpha and beta at the given host addresses. */
        int gemm(Gemm gemm, long alpha, long beta);

        int destroy();
    }

    /** What NVIDIA advises for Hopper; earlier GPUs need less. */
    private static final long WORKSPACE_BYTES = 32 << 20;

    private final Library library;
    private final String bindingName;
    private final Supplier<Binding> handles;

    private Blas(Library library, String bindingName, Supplier<Binding> handles) {
        this.library = library;
        this.bindingName = bindingName;
        this.handles = handles;
    }

    /**
     * Loads cuBLAS 12 for JCublas.
     *
     * @throws Unavailable if there is no cuBLAS 12
     */
    public static Blas throughJCublas(Libraries libraries) {
        Library library = libraries.open(List.of("libcublas.so.12"), "libcublasLt");
        JCudaNatives.load(JCublas2.class);
        return new Blas(library, "jcublas", JCublasBinding::new);
    }

    /**
     * Loads the newest cuBLAS that suits the driver.
     *
     * @throws Unavailable if there is no cuBLAS that the driver can run
     */
    public static Blas throughForeign(Libraries libraries, CudaVersion driver) {
        Library library = libraries.open(Libraries.versionsOf("libcublas", driver.major()), "libcublasLt");
        return new Blas(library, "foreign", () -> new ForeignBlasBinding(library));
    }

    /** {@code jcublas} or {@code foreign}. */
    public String bindingName() {
        return bindingName;
    }

    public String location() {
        return library.location();
    }

    /**
     * Starts cuBLAS in the current context to ask for its version.
     *
     * @throws Unavailable if it does not start
     */
    public String probeVersion() {
        Binding handle = handles.get();
        int[] version = new int[1];
        int status = handle.create();
        if (status == cublasStatus.CUBLAS_STATUS_SUCCESS) {
            status = handle.getVersion(version);
            handle.destroy();
        }
        if (status != cublasStatus.CUBLAS_STATUS_SUCCESS) {
            throw new Unavailable(location() + " did not start: " + cublasStatus.stringFor(status));
        }
        return version[0] / 10_000 + "." + version[0] / 100 % 100 + "." + version[0] % 100;
    }

    public Session open(GpuStream stream) {
        return new Session(handles.get(), stream);
    }

    /** A handle and a workspace for one stream. Sharing either would make results depend on other streams' timing. */
    public static final class Session implements AutoCloseable {
        private final Binding handle;
        private final GpuStream stream;
        private final DeviceMemory workspace;
        private final MemorySegment scalars = Arena.ofAuto().allocate(JAVA_LONG, 2);

        private Session(Binding handle, GpuStream stream) {
            this.handle = handle;
            this.stream = stream;
            workspace = stream.allocate(WORKSPACE_BYTES);
            check(handle.create(), "cublasCreate");
            // In this order, because setting a stream discards the workspace.
            check(handle.setStream(stream), "cublasSetStream");
            check(handle.setWorkspace(workspace), "cublasSetWorkspace");
            check(handle.setMathMode(cublasMath.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "cublasSetMathMode");
        }

        public void run(Gemm gemm) {
            scalars.setAtIndex(JAVA_LONG, 0, gemm.alpha().bits());
            scalars.setAtIndex(JAVA_LONG, 1, gemm.beta().bits());
            check(handle.gemm(gemm, scalars.address(), scalars.address() + Long.BYTES), "cublasGemmStridedBatchedEx");
        }

        private void check(int status, String call) {
            if (status == cublasStatus.CUBLAS_STATUS_SUCCESS) {
                return;
            }
            // cuBLAS has no status for a lost device; the driver does.
            stream.synchronize();
            throw status == cublasStatus.CUBLAS_STATUS_ALLOC_FAILED
                    ? Status.outOfMemory(call)
                    : new IllegalStateException(call + " failed with " + cublasStatus.stringFor(status));
        }

        @Override
        public void close() {
            handle.destroy();
            stream.free(workspace);
        }
    }
}

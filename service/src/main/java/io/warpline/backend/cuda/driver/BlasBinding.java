package io.warpline.backend.cuda.driver;

import io.warpline.backend.DeviceMemory;

/**
 * One cuBLAS handle, which starts as not yet created. Each method is the call of that name, and returns its status.
 * JCublas links to cuBLAS 12 alone, so there are two bindings.
 */
interface BlasBinding {
    int create();

    int setStream(GpuStream stream);

    int setWorkspace(DeviceMemory workspace);

    int setMathMode(int mode);

    int getVersion(int[] version);

    /** {@code cublasGemmStridedBatchedEx}, with alpha and beta at the given host addresses. */
    int gemm(Gemm gemm, long alpha, long beta);

    int destroy();
}

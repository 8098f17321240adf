package io.warpline.backend.cuda.driver;

import static io.warpline.backend.cuda.driver.Pointers.raw;

import io.warpline.backend.DeviceMemory;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasGemmAlgo;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.cudaStream_t;

/** cuBLAS 12 through JCublas. libcublas.so.12, and then JCublas's own library, must be loaded first. */
final class JCublasBinding implements Blas.Binding {
    private final cublasHandle handle = new cublasHandle();

    @Override
    public int create() {
        return JCublas2.cublasCreate(handle);
    }

    @Override
    public int setStream(GpuStream stream) {
        return JCublas2.cublasSetStream(handle, new cudaStream_t(stream.handle));
    }

    @Override
    public int setWorkspace(DeviceMemory workspace) {
        return JCublas2.cublasSetWorkspace(handle, raw(workspace.address()), workspace.bytes());
    }

    @Override
    public int setMathMode(int mode) {
        return JCublas2.cublasSetMathMode(handle, mode);
    }

    @Override
    public int getVersion(int[] version) {
        return JCublas2.cublasGetVersion(handle, version);
    }

    @Override
    public int gemm(Gemm gemm, long alpha, long beta) {
        Gemm.Matrix a = gemm.a();
        Gemm.Matrix b = gemm.b();
        Gemm.Matrix c = gemm.c();
        return JCublas2.cublasGemmStridedBatchedEx_new(
                handle,
                a.operation(),
                b.operation(),
                gemm.m(),
                gemm.n(),
                gemm.k(),
                raw(alpha),
                raw(a.address()),
                a.type(),
                a.leading(),
                a.batchStride(),
                raw(b.address()),
                b.type(),
                b.leading(),
                b.batchStride(),
                raw(beta),
                raw(c.address()),
                c.type(),
                c.leading(),
                c.batchStride(),
                gemm.batch(),
                gemm.compute().code,
                cublasGemmAlgo.CUBLAS_GEMM_DEFAULT);
    }

    @Override
    public int destroy() {
        return JCublas2.cublasDestroy(handle);
    }
}

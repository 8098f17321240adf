package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.DeviceMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.jcublas.cublasGemmAlgo;

/** cuBLAS 12 or 13 through java.lang.foreign. */
final class ForeignBlasBinding implements Blas.Binding {
    private final Library cublas;
    private long handle;

    ForeignBlasBinding(Library cublas) {
        this.cublas = cublas;
    }

    @Override
    public int create() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment created = arena.allocate(JAVA_LONG);
            int status = cublas.call("cublasCreate_v2", created);
            handle = created.get(JAVA_LONG, 0);
            return status;
        }
    }

    @Override
    public int setStream(GpuStream stream) {
        return cublas.call("cublasSetStream_v2", handle, Pointers.addressOf(stream.handle));
    }

    @Override
    public int setWorkspace(DeviceMemory workspace) {
        return cublas.call("cublasSetWorkspace_v2", handle, workspace.address(), workspace.bytes());
    }

    @Override
    public int setMathMode(int mode) {
        return cublas.call("cublasSetMathMode", handle, mode);
    }

    @Override
    public int getVersion(int[] version) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(JAVA_INT);
            int status = cublas.call("cublasGetVersion_v2", handle, answer);
            version[0] = answer.get(JAVA_INT, 0);
            return status;
        }
    }

    @Override
    public int gemm(Gemm gemm, long alpha, long beta) {
        Gemm.Matrix a = gemm.a();
        Gemm.Matrix b = gemm.b();
        Gemm.Matrix c = gemm.c();
        return cublas.call(
                "cublasGemmStridedBatchedEx",
                handle,
                a.operation(),
                b.operation(),
                gemm.m(),
                gemm.n(),
                gemm.k(),
                alpha,
                a.address(),
                a.type(),
                a.leading(),
                a.batchStride(),
                b.address(),
                b.type(),
                b.leading(),
                b.batchStride(),
                beta,
                c.address(),
                c.type(),
                c.leading(),
                c.batchStride(),
                gemm.batch(),
                gemm.compute().code,
                cublasGemmAlgo.CUBLAS_GEMM_DEFAULT);
    }

    @Override
    public int destroy() {
        return cublas.call("cublasDestroy_v2", handle);
    }
}

package io.warpline.backend.cuda.launch;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Gemm;
import io.warpline.backend.cuda.driver.KernelArguments;
import io.warpline.backend.cuda.driver.TensorMap;
import io.warpline.primitive.Dim3;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/**
 * The operations that a {@link CudaKernel} can put in a lane's stream. They run in order; only reading and draining
 * wait.
 */
public interface Launcher {
    /** An empty list for the next launch. There is one a lane, so this ends the last one's use. */
    KernelArguments arguments();

    void launch(KernelVariant variant, Dim3 grid, Dim3 block, Dim3 cluster, KernelArguments arguments);

    /** Launches a row of blocks of the variant's own size. */
    default void launch(KernelVariant variant, long blocks, KernelArguments arguments) {
        launch(variant, Dim3.of(Math.toIntExact(blocks)), Dim3.of(variant.threads()), Dim3.ONE, arguments);
    }

    /** Only if {@link Target#hasCublas}. */
    void gemm(Gemm gemm);

    /** Only on a device that has cuSOLVER; any other refuses the kernels that ask. */
    Cusolver.Session solver();

    /** Writes a map as a kernel takes it. Only on compute capability 9.0 and later. */
    void encode(TensorMap map, MemorySegment parameter);

    /** Has {@code work} fill streams that run side by side, after the calls so far and before the later ones. */
    void branch(int count, Consumer<List<Branch>> work);

    void zero(DeviceMemory memory);

    /**
     * Reads the int32 that the calls so far leave at an address, while the GPU goes on with the calls that
     * {@code meanwhile} makes. Those are not waited for, and must not write to it.
     */
    int readDuring(long address, Runnable meanwhile);

    void drain();
}

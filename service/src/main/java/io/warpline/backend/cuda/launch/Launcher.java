package io.warpline.backend.cuda.launch;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.driver.Cufft;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Gemm;
import java.util.List;
import java.util.function.Consumer;

/**
 * The operations that a {@link CudaKernel} can put in a lane's stream. They run in order; only reading and draining
 * wait.
 */
public interface Launcher {
    void launch(Launch launch);

    /** Only if {@link Target#hasCublas}. */
    void gemm(Gemm gemm);

    /** Only on a device that has cuSOLVER; any other refuses the kernels that ask. */
    Cusolver.Session solver();

    /** Only on a device that has cuFFT; any other refuses the kernels that ask. */
    Cufft.Session fourier();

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

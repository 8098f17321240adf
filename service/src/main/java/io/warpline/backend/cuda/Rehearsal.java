package io.warpline.backend.cuda;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.driver.Cufft;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Gemm;
import io.warpline.backend.cuda.launch.Branch;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.primitive.Buffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A launcher that launches nothing, and finds out whether a kernel can be captured in a CUDA graph. A kernel learns of
 * its data only by reading through its launcher, so one that does not read here makes the same calls on any data.
 */
final class Rehearsal implements Launcher, Bindings {
    private static final long ANY_ADDRESS = 1L << 40;

    /** Ends the rehearsal of a kernel that needs the host as it runs. */
    private static final class NeedsHost extends RuntimeException {
        private static final long serialVersionUID = 1;

        NeedsHost() {
            super(null, null, false, false);
        }
    }

    private final CudaKernel kernel;

    private Rehearsal(CudaKernel kernel) {
        this.kernel = kernel;
    }

    /** Whether all that the kernel does is to put launches, products and fills in its lane's own stream. */
    static boolean canBeCaptured(CudaKernel kernel) {
        Rehearsal rehearsal = new Rehearsal(kernel);
        try {
            return kernel.run(rehearsal, rehearsal).equals(kernel);
        } catch (NeedsHost _) {
            return false;
        }
    }

    @Override
    public void launch(Launch launch) {}

    @Override
    public void gemm(Gemm gemm) {}

    @Override
    public void zero(DeviceMemory memory) {}

    @Override
    public Cufft.Session fourier() {
        throw new NeedsHost();
    }

    @Override
    public Cusolver.Session solver() {
        throw new NeedsHost();
    }

    @Override
    public void branch(int count, Consumer<List<Branch>> work) {
        throw new NeedsHost();
    }

    @Override
    public int readDuring(long address, Runnable meanwhile) {
        throw new NeedsHost();
    }

    @Override
    public void drain() {
        throw new NeedsHost();
    }

    @Override
    public void checkpoint() {
        throw new NeedsHost();
    }

    /** A derived copy can be evicted between two jobs, so no recording may hold its address. */
    @Override
    public Optional<Derived> derived(Buffer buffer, Record recipe, long bytes) {
        throw new NeedsHost();
    }

    @Override
    public DeviceMemory memory(Buffer buffer) {
        return new DeviceMemory(ANY_ADDRESS, buffer.bytes());
    }

    @Override
    public DeviceMemory workspace() {
        return new DeviceMemory(ANY_ADDRESS, kernel.workspaceBytes());
    }
}

package io.warpline.backend.cuda.launch;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.KernelArguments;
import java.lang.foreign.MemorySegment;

/**
 * A side stream that runs concurrently with a lane's own. Host memory that it copies must last until the lane has
 * drained.
 */
public interface Branch {
    void toDevice(MemorySegment from, DeviceMemory to);

    /** Launches a row of blocks of the variant's own size. */
    void launch(KernelVariant variant, int blocks, KernelArguments arguments);

    void toHost(DeviceMemory from, MemorySegment to);
}

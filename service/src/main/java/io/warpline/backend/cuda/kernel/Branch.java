package io.warpline.backend.cuda.kernel;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.compile.Program;
import io.warpline.backend.cuda.driver.Arguments;
import java.lang.foreign.MemorySegment;

/**
 * A side stream that runs concurrently with a lane's own. Host memory that it copies must last until the lane has
 * drained.
 */
public interface Branch {
    void toDevice(MemorySegment from, DeviceMemory to);

    /** Launches a row of blocks of the program's own size. */
    void launch(Program program, int blocks, Arguments arguments);

    void toHost(DeviceMemory from, MemorySegment to);
}

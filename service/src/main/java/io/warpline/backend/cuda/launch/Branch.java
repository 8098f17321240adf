package io.warpline.backend.cuda.launch;

import io.warpline.backend.DeviceMemory;
import java.lang.foreign.MemorySegment;

/**
 * A side stream that runs concurrently with a lane's own. Host memory that it copies must last until the lane has
 * drained.
 */
public interface Branch {
    void toDevice(MemorySegment from, DeviceMemory to);

    void launch(Launch launch);

    void toHost(DeviceMemory from, MemorySegment to);
}

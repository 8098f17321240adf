package io.warpline.executor;

import io.warpline.backend.DeviceMemory;
import io.warpline.tensor.TensorSource;

/**
 * A device's copy of a stored tensor, with room to append. {@link MemoryLedger}'s lock guards it, except that while it is
 * {@link #filling} the one job that reads it may set {@link #memory}.
 */
final class ResidentCopy {
    /** The copy that a held result lies in gets its key when a job first reads it. */
    TensorSource.Key key;

    final long capacity;
    DeviceMemory memory = DeviceMemory.NONE;
    long version;
    long bytes;
    int readers;
    /** The size of its {@link DerivedCopies}. */
    long derivedBytes;
    /** Whether a lane is writing it, so that it does not yet hold {@link #version}. */
    boolean filling;

    ResidentCopy(TensorSource.Key key, long capacity) {
        this.key = key;
        this.capacity = capacity;
    }
}

package io.warpline.tensor;

import java.lang.foreign.MemorySegment;

/** A job's result that exists only on the device which computed it. It stays there while it has a reference. Any thread may use it. */
public interface DeviceTensor {
    TensorType type();

    /** Downloads its dense bytes from {@code offset} on. The caller must have a reference. */
    void read(long offset, MemorySegment into);

    /** Adds a reference, unless the last one has been released. */
    boolean tryRetain();

    void release();

    /**
     * Lets the device ask for its memory back.
     *
     * @param moveToHost copies the bytes elsewhere and releases the owner's reference, or else throws
     */
    void onEviction(Runnable moveToHost);
}

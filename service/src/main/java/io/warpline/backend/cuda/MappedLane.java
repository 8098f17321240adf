package io.warpline.backend.cuda;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import java.lang.foreign.MemorySegment;

/**
 * Runs one small job on an idle lane, with the kernel working directly on page-locked host memory (zero-copy). The CPU
 * does the copies and the timing, so the job makes two driver calls instead of twelve. That matters because driver
 * calls take a lock that all lanes share.
 */
final class MappedLane implements Lane {
    private static final long ALIGNMENT = 256;

    private final Lane lane;
    private final MemorySegment pageLocked;
    private long used;
    private boolean busy;

    /** @param pageLocked memory that the GPU reaches at the same address */
    MappedLane(Lane lane, MemorySegment pageLocked) {
        this.lane = lane;
        this.pageLocked = pageLocked;
    }

    @Override
    public DeviceMemory allocate(long bytes) {
        long address = pageLocked.asSlice(used, bytes).address();
        used += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        return new DeviceMemory(address, bytes);
    }

    @Override
    public void free(DeviceMemory memory) {}

    @Override
    public void upload(MemorySegment from, DeviceMemory to) {
        settled(to).copyFrom(from);
    }

    @Override
    public void copy(DeviceMemory from, DeviceMemory to) {
        settled(to).copyFrom(settled(from));
    }

    @Override
    public void download(DeviceMemory from, MemorySegment to) {
        to.copyFrom(settled(from));
    }

    @Override
    public Kernel run(Kernel kernel, Bindings bindings) {
        busy = true;
        return lane.run(kernel, bindings);
    }

    @Override
    public Mark mark() {
        drain();
        return new Moment(System.nanoTime());
    }

    @Override
    public void drain() {
        if (busy) {
            lane.drain();
            busy = false;
        }
    }

    @Override
    public void close() {}

    /** The memory, once no kernel uses it. */
    private MemorySegment settled(DeviceMemory memory) {
        drain();
        return pageLocked.asSlice(memory.address() - pageLocked.address(), memory.bytes());
    }
}

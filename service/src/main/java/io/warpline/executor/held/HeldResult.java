package io.warpline.executor.held;

import io.warpline.backend.DeviceMemory;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/** One result that is held on a device. It begins with one reference, and with no memory until its job gives it some. */
public final class HeldResult implements DeviceTensor {
    private final HeldResults owner;
    private final String tenant;
    private final TensorType type;
    private final AtomicInteger references = new AtomicInteger(1);
    private volatile DeviceMemory memory = DeviceMemory.NONE;

    HeldResult(HeldResults owner, String tenant, TensorType type) {
        this.owner = owner;
        this.tenant = tenant;
        this.type = type;
    }

    public String tenant() {
        return tenant;
    }

    @Override
    public TensorType type() {
        return type;
    }

    public DeviceMemory memory() {
        return memory;
    }

    /** Gives it an allocation of its size, which is freed with it. */
    public void place(DeviceMemory allocation) {
        memory = allocation;
    }

    @Override
    public void read(long offset, MemorySegment into) {
        owner.reader.download(memory.slice(offset, into.byteSize()), into);
    }

    @Override
    public boolean tryRetain() {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    @Override
    public void release() {
        if (references.decrementAndGet() == 0) {
            owner.free(this);
        }
    }

    @Override
    public void onEviction(Runnable moveToHost) {
        owner.allowEviction(this, moveToHost);
    }
}

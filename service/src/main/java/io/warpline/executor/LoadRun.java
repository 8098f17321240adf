package io.warpline.executor;

import io.warpline.backend.Device;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Lane;
import io.warpline.executor.Grant.Fill;
import io.warpline.executor.Grant.Hold;
import io.warpline.tensor.TensorSource;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * Brings a device's copies of the stored tensors that one job reads up to date, and starts its worker if it needs one.
 * It runs on a loader, since both may be slow, and uses none of the job's host memory, so a job that is stopped need not
 * wait for it. Closing it drains the loader's stream.
 */
final class LoadRun implements AutoCloseable {
    private final Device device;
    private final Lane lane;
    private final Task task;

    LoadRun(Device device, Lane lane, Task task) {
        this.device = device;
        this.lane = lane;
        this.task = task;
    }

    /** Tells {@code onFilled} of each copy as soon as other jobs may read it. */
    void execute(Grant grant, Consumer<Hold> onFilled) {
        long startedAt = System.nanoTime();
        task.control.checkpoint();
        task.control.start();
        task.control.setLaneShare(1);
        for (Hold hold : grant.holds()) {
            if (hold.fill() != null) {
                fill(hold, hold.fill());
                onFilled.accept(hold);
            }
        }
        task.loadNanos = System.nanoTime() - startedAt;
        if (grant.startsWorker()) {
            device.workers().orElseThrow().start(task.worker.orElseThrow().tenant(), task.control::checkpoint);
        }
    }

    private void fill(Hold hold, Fill fill) {
        ResidentCopy resident = hold.resident();
        ResidentCopy base = fill.base();
        if (!resident.equals(base)) {
            resident.memory = lane.allocate(resident.capacity);
            if (base != null) {
                lane.copy(base.memory.slice(0, fill.baseBytes()), resident.memory.slice(0, fill.baseBytes()));
            }
        }
        TensorSource.Sink sink = (offset, bytes) -> upload(bytes, resident.memory.slice(offset, bytes.byteSize()));
        if (base == null) {
            hold.source().read(sink);
        } else {
            hold.source().readChangesSince(fill.baseVersion(), sink);
        }
        lane.drain(); // Other lanes read it next.
    }

    private void upload(MemorySegment from, DeviceMemory to) {
        task.control.checkpoint();
        if (to.bytes() > 0) {
            lane.upload(from, to);
            task.loadedBytes += to.bytes();
        }
    }

    @Override
    public void close() {
        task.control.setLaneShare(0);
        lane.drain();
    }
}

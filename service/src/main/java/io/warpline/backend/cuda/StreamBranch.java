package io.warpline.backend.cuda;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.driver.GpuStream;
import io.warpline.backend.cuda.launch.Branch;
import io.warpline.backend.cuda.launch.Launch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A side stream forked from a lane's stream. It starts after the lane's work so far, and closing it joins the two. */
record StreamBranch(CudaLane lane, GpuStream trunk, GpuStream stream) implements Branch {
    static void run(CudaLane lane, GpuStream trunk, int count, Consumer<List<Branch>> work) {
        List<StreamBranch> branches = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                branches.add(new StreamBranch(lane, trunk, trunk.sibling()));
                branches.getLast().stream.follow(trunk);
            }
            work.accept(List.copyOf(branches));
        } finally {
            branches.forEach(StreamBranch::close);
        }
    }

    @Override
    public void toDevice(MemorySegment from, DeviceMemory to) {
        stream.copyToDevice(from.address(), to.address(), to.bytes());
    }

    @Override
    public void launch(Launch launch) {
        lane.launch(stream, launch);
    }

    @Override
    public void toHost(DeviceMemory from, MemorySegment to) {
        stream.copyToHost(from.address(), to.address(), from.bytes());
    }

    /** The driver keeps a stream that is destroyed until its work is done. */
    private void close() {
        try (stream) {
            trunk.follow(stream);
        }
    }
}

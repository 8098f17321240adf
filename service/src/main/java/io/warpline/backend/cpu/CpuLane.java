package io.warpline.backend.cpu;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.backend.NativeMemory;
import io.warpline.backend.cpu.common.Elements;
import java.lang.foreign.MemorySegment;

/** A lane that finishes each call before it returns, so it never has anything to wait for. */
final class CpuLane implements Lane {
    @Override
    public DeviceMemory allocate(long bytes) {
        return new DeviceMemory(NativeMemory.allocate(bytes).address(), bytes);
    }

    @Override
    public void free(DeviceMemory memory) {
        NativeMemory.free(Elements.segment(memory));
    }

    @Override
    public void upload(MemorySegment from, DeviceMemory to) {
        Elements.segment(to).copyFrom(from);
    }

    @Override
    public void copy(DeviceMemory from, DeviceMemory to) {
        Elements.segment(to).copyFrom(Elements.segment(from));
    }

    @Override
    public void download(DeviceMemory from, MemorySegment to) {
        to.copyFrom(Elements.segment(from));
    }

    @Override
    public Kernel run(Kernel kernel, Bindings bindings) {
        ((NamedKernel) kernel).kernel().run(bindings);
        return kernel;
    }

    @Override
    public Mark mark() {
        return new Moment(System.nanoTime());
    }

    @Override
    public void drain() {}

    @Override
    public void close() {}
}

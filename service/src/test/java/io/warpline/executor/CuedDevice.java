package io.warpline.executor;

import io.warpline.backend.Bindings;
import io.warpline.backend.Device;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The CPU under another name, which counts its memory, and stalls or fails on cue. */
public final class CuedDevice implements Device {
    final AtomicLong allocatedBytes = new AtomicLong();
    final AtomicLong openLanes = new AtomicLong();
    /** As many as its free memory has room for. */
    volatile int mostLanes = Integer.MAX_VALUE;
    /** Runs on the lane before each kernel. */
    public volatile Consumer<Bindings> cue = _ -> {};
    /** The same, for a cue that depends on what is to run. */
    public volatile BiConsumer<Primitive, Bindings> cueByPrimitive = (_, _) -> {};

    private final Map<Kernel, Primitive> selectedFor = Collections.synchronizedMap(new IdentityHashMap<>());

    private final Device cpu = CpuDevices.open(1).getFirst();
    private final String id;

    public CuedDevice(String id) {
        this.id = id;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String name() {
        return id;
    }

    @Override
    public boolean isGpu() {
        return id.startsWith("cuda");
    }

    @Override
    public long freeBytes() {
        return cpu.freeBytes();
    }

    @Override
    public Map<String, Object> properties() {
        return Map.of();
    }

    @Override
    public List<String> kernelNames(Class<? extends Primitive> kind) {
        return cpu.kernelNames(kind);
    }

    @Override
    public Kernel select(Primitive primitive, Hints hints) {
        Kernel kernel = cpu.select(primitive, hints);
        selectedFor.put(kernel, primitive);
        return kernel;
    }

    @Override
    public Lane openLane() {
        if (openLanes.get() >= mostLanes) {
            throw new Problem(Code.MEMORY_FULL, "the GPU has no memory left");
        }
        openLanes.incrementAndGet();
        Lane lane = cpu.openLane();
        return new Lane() {
            private Thread owner = Thread.currentThread();

            @Override
            public void adopt() {
                owner = Thread.currentThread();
            }

            private void requireOwner() {
                if (!Thread.currentThread().equals(owner)) {
                    throw new WrongThreadException("this lane belongs to " + owner.getName());
                }
            }

            @Override
            public DeviceMemory allocate(long bytes) {
                allocatedBytes.addAndGet(bytes);
                return lane.allocate(bytes);
            }

            @Override
            public void free(DeviceMemory memory) {
                allocatedBytes.addAndGet(-memory.bytes());
                lane.free(memory);
            }

            @Override
            public void upload(MemorySegment from, DeviceMemory to) {
                lane.upload(from, to);
            }

            @Override
            public void copy(DeviceMemory from, DeviceMemory to) {
                lane.copy(from, to);
            }

            @Override
            public void download(DeviceMemory from, MemorySegment to) {
                lane.download(from, to);
            }

            @Override
            public Kernel run(Kernel kernel, Bindings bindings) {
                requireOwner();
                cue.accept(bindings);
                cueByPrimitive.accept(selectedFor.get(kernel), bindings);
                return lane.run(kernel, bindings);
            }

            @Override
            public Mark mark() {
                return lane.mark();
            }

            @Override
            public void drain() {
                requireOwner();
                lane.drain();
            }

            @Override
            public void close() {
                requireOwner();
                openLanes.decrementAndGet();
                lane.close();
            }
        };
    }
}

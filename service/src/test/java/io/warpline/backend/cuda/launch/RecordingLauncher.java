package io.warpline.backend.cuda.launch;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Gemm;
import io.warpline.backend.cuda.driver.KernelArguments;
import io.warpline.backend.cuda.driver.TensorMap;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Dim3;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Notes what a kernel asks of its lane. */
public final class RecordingLauncher implements Launcher, Bindings {
    public final List<String> events = new ArrayList<>();
    public final List<Gemm> gemms = new ArrayList<>();
    final List<DeviceMemory> zeroed = new ArrayList<>();
    public long blocks;
    /** What the kernel's next reads from the device give. After these they give 0. */
    public final Deque<Integer> reads = new ArrayDeque<>();

    public static RecordingLauncher of(CudaKernel kernel) {
        RecordingLauncher launcher = new RecordingLauncher();
        kernel.run(launcher, launcher);
        return launcher;
    }

    public static long addressOf(int buffer) {
        return (buffer + 1L) << 48;
    }

    @Override
    public KernelArguments arguments() {
        return new KernelArguments(Arena.ofAuto());
    }

    @Override
    public void launch(KernelVariant variant, Dim3 grid, Dim3 block, Dim3 cluster, KernelArguments arguments) {
        events.add(variant.name());
        blocks += grid.count();
    }

    @Override
    public void gemm(Gemm gemm) {
        events.add("gemm");
        gemms.add(gemm);
    }

    @Override
    public Cusolver.Session solver() {
        throw new UnsupportedOperationException("cuSOLVER needs a GPU");
    }

    @Override
    public void encode(TensorMap map, MemorySegment parameter) {
        events.add("encode");
    }

    @Override
    public void branch(int count, Consumer<List<Branch>> work) {
        work.accept(IntStream.range(0, count).mapToObj(this::recordingBranch).toList());
    }

    private Branch recordingBranch(int number) {
        return new Branch() {
            @Override
            public void toDevice(MemorySegment from, DeviceMemory to) {
                events.add(number + ": in " + to.bytes());
            }

            @Override
            public void launch(KernelVariant variant, int blocks, KernelArguments arguments) {
                events.add(number + ": " + variant.name() + " " + blocks);
            }

            @Override
            public void toHost(DeviceMemory from, MemorySegment to) {
                events.add(number + ": out " + from.bytes());
            }
        };
    }

    @Override
    public void zero(DeviceMemory memory) {
        events.add("zero");
        zeroed.add(memory);
    }

    @Override
    public int readDuring(long address, Runnable meanwhile) {
        events.add("mark");
        meanwhile.run();
        events.add("read");
        return reads.isEmpty() ? 0 : reads.remove();
    }

    @Override
    public void drain() {
        events.add("drain");
    }

    @Override
    public DeviceMemory memory(Buffer buffer) {
        return new DeviceMemory(addressOf(buffer.id()), buffer.bytes());
    }

    @Override
    public DeviceMemory workspace() {
        return new DeviceMemory(addressOf(99), 1L << 40);
    }

    @Override
    public void checkpoint() {
        events.add("checkpoint");
    }
}

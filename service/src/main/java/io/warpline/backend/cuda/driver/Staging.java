package io.warpline.backend.cuda.driver;

import io.warpline.backend.DeviceMemory;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;

/**
 * Moves data between ordinary memory and the GPU through two page-locked buffers: the CPU copies one while the GPU copies
 * the other. Small uploads follow each other in one buffer, so they never wait for the GPU.
 */
public final class Staging implements AutoCloseable {
    private static final long BUFFER_BYTES = 4 << 20;
    private static final long ALIGNMENT = 256;
    private static final long COPY_SHARE = 1 << 20;
    private static final Thread OTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

    /** @param released passed once the GPU has finished with the memory */
    private record Buffer(MemorySegment memory, Event released) {}

    private final GpuStream stream;
    private final Pointer pageLocked = new Pointer();
    private Buffer current;
    private Buffer other;
    private long used;

    public Staging(GpuStream stream) {
        this.stream = stream;
        Status.check(JCudaDriver.cuMemHostAlloc(pageLocked, 2 * BUFFER_BYTES, 0), "cuMemHostAlloc");
        MemorySegment memory = MemorySegment.ofBuffer(pageLocked.getByteBuffer());
        current = new Buffer(memory.asSlice(0, BUFFER_BYTES), Event.untimed());
        other = new Buffer(memory.asSlice(BUFFER_BYTES), Event.untimed());
    }

    /** Page-locked memory that is free for other uses from when the stream has drained until the next copy. */
    public MemorySegment whileDrained() {
        return current.memory;
    }

    /** Returns once {@code from} has been read, which may be before the data is on the GPU. */
    public void upload(MemorySegment from, DeviceMemory to) {
        for (long done = 0; done < to.bytes(); done += BUFFER_BYTES) {
            long bytes = Math.min(BUFFER_BYTES, to.bytes() - done);
            if (used + bytes > BUFFER_BYTES) {
                swap();
                current.released.await();
            }
            copy(from, done, current.memory, used, bytes);
            stream.copyToDevice(current.memory.address() + used, to.address() + done, bytes);
            used += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        }
    }

    /** Waits for the data. The stream's order keeps it from overwriting an upload that the GPU has yet to read. */
    public void download(DeviceMemory from, MemorySegment to) {
        stream.copyToHost(from.address(), current.memory.address(), Math.min(BUFFER_BYTES, from.bytes()));
        long done = 0;
        for (long next = BUFFER_BYTES; next < from.bytes(); done = next, next += BUFFER_BYTES) {
            swap();
            stream.copyToHost(
                    from.address() + next, current.memory.address(), Math.min(BUFFER_BYTES, from.bytes() - next));
            other.released.await();
            copy(other.memory, 0, to, done, BUFFER_BYTES);
        }
        stream.synchronize();
        copy(current.memory, 0, to, done, from.bytes() - done);
        used = 0;
    }

    /** One core copies at a fraction of the bus's rate, so several do if the memory is open to other threads. */
    static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
        if (bytes <= COPY_SHARE || !from.isAccessibleBy(OTHER_THREAD) || !to.isAccessibleBy(OTHER_THREAD)) {
            MemorySegment.copy(from, fromOffset, to, toOffset, bytes);
            return;
        }
        LongStream.range(0, Math.ceilDiv(bytes, COPY_SHARE))
                .parallel()
                .map(share -> share * COPY_SHARE)
                .forEach(at ->
                        MemorySegment.copy(from, fromOffset + at, to, toOffset + at, Math.min(COPY_SHARE, bytes - at)));
    }

    private void swap() {
        current.released.moveToEndOf(stream);
        Buffer full = current;
        current = other;
        other = full;
        used = 0;
    }

    /** The stream must have drained. */
    @Override
    public void close() {
        current.released.close();
        other.released.close();
        Status.checkRelease(JCudaDriver.cuMemFreeHost(pageLocked), "cuMemFreeHost");
    }
}

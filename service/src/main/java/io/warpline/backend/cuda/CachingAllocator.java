package io.warpline.backend.cuda;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.driver.GpuStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;

/**
 * Allocates device memory for one stream, and caches the small blocks that were freed last. Without the cache, a third
 * of a small job's driver calls would be for memory, and driver calls contend for one lock. A block is reused only for
 * exactly the same size, so that a sanitizer still sees an access out of bounds.
 */
final class CachingAllocator implements AutoCloseable {
    private static final long LARGEST_KEPT = 64 << 10;
    private static final int MOST_KEPT = 16;

    private final GpuStream stream;
    private final Deque<DeviceMemory> newestFirst = new ArrayDeque<>();

    CachingAllocator(GpuStream stream) {
        this.stream = stream;
    }

    DeviceMemory allocate(long bytes) {
        for (Iterator<DeviceMemory> kept = newestFirst.iterator(); kept.hasNext(); ) {
            DeviceMemory memory = kept.next();
            if (memory.bytes() == bytes) {
                kept.remove();
                return memory;
            }
        }
        return stream.allocate(bytes);
    }

    /** The stream's order keeps a block's next use behind its last. */
    void free(DeviceMemory memory) {
        if (memory.bytes() > LARGEST_KEPT) {
            stream.free(memory);
            return;
        }
        newestFirst.push(memory);
        if (newestFirst.size() > MOST_KEPT) {
            stream.free(newestFirst.removeLast());
        }
    }

    @Override
    public void close() {
        newestFirst.forEach(stream::free);
        newestFirst.clear();
    }
}

package io.warpline.backend.cuda.launch;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;

/** Divides a kernel's workspace into aligned regions, and adds up its size. It allocates no memory. */
public final class WorkspaceLayout {
    private static final int ALIGNMENT = 256;

    /** A range of the workspace, which has an address once the kernel runs. */
    public record Region(long offset, long bytes) {
        public long address(Bindings bindings) {
            return bindings.workspace().address() + offset;
        }

        public DeviceMemory memory(Bindings bindings) {
            return bindings.workspace().slice(offset, bytes);
        }

        /** The range from this region's start to a later one's end. */
        public Region through(Region last) {
            return new Region(offset, last.offset + last.bytes - offset);
        }
    }

    private long bytes;

    /** Reserves the next {@code length} bytes. */
    public Region take(long length) {
        Region region = new Region(Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT, length);
        bytes = region.offset + length;
        return region;
    }

    public long bytes() {
        return bytes;
    }
}

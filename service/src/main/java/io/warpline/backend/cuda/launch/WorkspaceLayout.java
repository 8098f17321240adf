package io.warpline.backend.cuda.launch;

/** Assigns aligned offsets in a kernel's workspace, and adds up its size. It allocates no memory. */
public final class WorkspaceLayout {
    private static final int ALIGNMENT = 256;

    private long bytes;

    /** Reserves a range of bytes, and returns its offset. */
    public long take(long length) {
        long offset = bytes;
        bytes += Math.ceilDiv(length, ALIGNMENT) * ALIGNMENT;
        return offset;
    }

    public long bytes() {
        return bytes;
    }
}

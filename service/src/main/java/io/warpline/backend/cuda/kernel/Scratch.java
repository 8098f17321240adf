package io.warpline.backend.cuda.kernel;

/** Assigns aligned offsets in a kernel's workspace, and adds up its size. It allocates no memory. */
final class Scratch {
    private static final int ALIGNMENT = 256;

    private long bytes;

    /** Sets a stretch aside, and gives its offset. */
    long take(long length) {
        long offset = bytes;
        bytes += Math.ceilDiv(length, ALIGNMENT) * ALIGNMENT;
        return offset;
    }

    long bytes() {
        return bytes;
    }
}

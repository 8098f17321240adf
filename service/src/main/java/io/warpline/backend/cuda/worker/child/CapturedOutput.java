package io.warpline.backend.cuda.worker.child;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.backend.cuda.driver.Library;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Diverts one of the process's standard streams, to which the driver writes what kernels print, into a pipe. Writing to the
 * pipe never blocks, so whatever does not fit in it is dropped.
 */
final class CapturedOutput {
    /** More than a reply shows, so that the service can tell when some is left out. */
    static final int CAPACITY = 256 << 10;

    private static final int O_NONBLOCK = 0x800;
    private static final int F_SETPIPE_SZ = 1031;

    private final Library libc;
    private final int readEnd;
    private final MemorySegment buffer = Arena.global().allocate(CAPACITY);

    CapturedOutput(Library libc, int descriptor) {
        this.libc = libc;
        if (libc.call("pipe2", buffer, O_NONBLOCK) != 0
                || libc.call("dup2", buffer.getAtIndex(JAVA_INT, 1), descriptor) != descriptor) {
            throw new IllegalStateException("a standard stream could not be diverted");
        }
        readEnd = buffer.getAtIndex(JAVA_INT, 0);
        var _ = libc.call("fcntl", readEnd, F_SETPIPE_SZ, CAPACITY); // If the host forbids it, less is kept.
    }

    /** What was written since the last call. */
    String take() {
        var _ = libc.call("fflush", 0L); // This fails if the pipe is full.
        int count = libc.call("read", readEnd, buffer, buffer.byteSize());
        return count <= 0 ? "" : new String(buffer.asSlice(0, count).toArray(JAVA_BYTE), UTF_8);
    }
}

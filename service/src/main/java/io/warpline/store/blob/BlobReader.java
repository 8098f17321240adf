package io.warpline.store.blob;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.warpline.backend.NativeMemory;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorSource.Sink;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.NoSuchFileException;
import org.apache.commons.io.function.Uncheck;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads byte ranges of a blob, and verifies each block's checksum before handing it out. Not thread-safe. */
public final class BlobReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BlobReader.class);
    private static final long WINDOW_BYTES = 4 << 20;

    private final Blob blob;
    private final String owner;
    private final BlobFiles.Input input;
    private final MemorySegment window;
    private long windowStart;
    private long windowStop;

    /** @param owner what users know the data as, such as {@code the tensor "weights"} */
    public BlobReader(BlobFiles files, Blob blob, String owner) {
        this.blob = blob;
        this.owner = owner;
        this.window = NativeMemory.allocate(Math.min(blob.bytes(), Math.max(WINDOW_BYTES, blob.blockBytes())));
        try {
            this.input = files.open(blob.path());
        } catch (IOException failure) {
            NativeMemory.free(window);
            throw failure instanceof NoSuchFileException ? damaged("is missing") : new UncheckedIOException(failure);
        }
    }

    /** Gives {@code sink} the bytes from {@code position} on, at offsets that count from {@code offset}. */
    public void read(long position, long length, long offset, Sink sink) {
        long stop = position + length;
        if (stop > blob.bytes()) {
            throw damaged("is shorter than its header says");
        }
        for (long at = position; at < stop; ) {
            if (at < windowStart || at >= windowStop) {
                load(at, stop);
            }
            long step = Math.min(stop, windowStop) - at;
            sink.accept(offset + at - position, window.asSlice(at - windowStart, step));
            at += step;
        }
    }

    void read(long position, MemorySegment into) {
        read(position, into.byteSize(), 0, (at, bytes) -> MemorySegment.copy(bytes, 0, into, at, bytes.byteSize()));
    }

    long readLong(long position) {
        MemorySegment value = MemorySegment.ofArray(new byte[Long.BYTES]);
        read(position, value);
        return value.get(JAVA_LONG_UNALIGNED, 0);
    }

    /** Loads the blocks that hold {@code from} and as much as fits of what follows, up to {@code to}. */
    private void load(long from, long to) {
        long block = blob.blockBytes();
        long start = from / block * block;
        long length = Math.min(Math.min(Math.ceilDiv(to, block) * block, blob.bytes()) - start, window.byteSize());
        windowStop = windowStart;
        try {
            input.read(start, window.asSlice(0, length).asByteBuffer());
        } catch (EOFException end) {
            throw damaged("is cut short");
        } catch (NoSuchFileException missing) {
            throw damaged("is missing");
        } catch (ClosedByInterruptException interrupted) {
            throw new UncheckedIOException(interrupted);
        } catch (IOException failure) {
            throw damaged("cannot be read (" + failure.getMessage() + ")");
        }
        for (long at = 0; at < length; at += block) {
            if (!blob.matches((start + at) / block, window.asSlice(at, Math.min(block, length - at)))) {
                throw damaged("fails its checksum in the block at byte " + (start + at));
            }
        }
        windowStart = start;
        windowStop = start + length;
    }

    private Problem damaged(String how) {
        String detail = "%s is damaged: its file %s %s. Restore that file from a backup, or write the data again."
                .formatted(owner, blob.path(), how);
        LOG.error("Not served: {}", detail);
        return new Problem(Code.DATA_DAMAGED, detail);
    }

    @Override
    public void close() {
        NativeMemory.free(window);
        Uncheck.run(input::close);
    }
}

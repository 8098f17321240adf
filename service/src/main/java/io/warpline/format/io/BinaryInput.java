package io.warpline.format.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The input stream of the binary formats' readers. It adds exact reads, look-ahead and a clear error on truncation. */
public final class BinaryInput extends BlockStream {
    public static final long UNBOUNDED = Long.MAX_VALUE;
    /** The size of a read buffer on the heap. It is small, because every stalled client holds one. */
    public static final int BLOCK = 1 << 15;

    private final InputStream in;
    private long maxRemaining;
    private boolean streaming;
    private ByteBuffer ahead = ByteBuffer.allocate(0);

    /** Reads {@code in}, which is known to hold no more than {@code maxRemaining} bytes. */
    public BinaryInput(InputStream in, long maxRemaining) {
        this.in = in;
        this.maxRemaining = maxRemaining;
    }

    /** The most bytes that can be left. */
    public long maxRemaining() {
        return maxRemaining;
    }

    @Override
    protected int readBlock(byte[] buffer, int offset, int length) throws IOException {
        int count;
        if (ahead.hasRemaining()) {
            count = Math.min(length, ahead.remaining());
            ahead.get(buffer, offset, count);
        } else {
            count = in.read(buffer, offset, length);
        }
        maxRemaining -= Math.max(count, 0);
        return count;
    }

    /** Puts back the last bytes that were read. */
    public void unread(byte[] buffer, int offset, int length) {
        ahead = ByteBuffer.allocate(length + ahead.remaining())
                .put(buffer, offset, length)
                .put(ahead)
                .flip();
        maxRemaining += length;
    }

    /** The next {@code count} bytes, or all that are left, without taking them. */
    public byte[] peek(int count) throws IOException {
        byte[] bytes = readNBytes(count);
        unread(bytes, 0, bytes.length);
        return bytes;
    }

    /** Exactly {@code count} bytes of {@code what}, to be read as little-endian numbers. */
    public ByteBuffer take(int count, String what) throws IOException {
        return ByteBuffer.wrap(takeBytes(count, what)).order(ByteOrder.LITTLE_ENDIAN);
    }

    public byte[] takeBytes(int count, String what) throws IOException {
        byte[] bytes = readNBytes(count);
        if (bytes.length < count) {
            throw truncated(what, count, bytes.length);
        }
        return bytes;
    }

    /** The next {@code count} bytes, as a stream of their own. */
    public InputStream next(long count, String what) {
        return new BlockStream() {
            private long done;

            @Override
            protected int readBlock(byte[] buffer, int offset, int length) throws IOException {
                if (done == count) {
                    return -1;
                }
                int step = BinaryInput.this.read(buffer, offset, (int) Math.min(length, count - done));
                if (step < 0) {
                    throw truncated(what, count, done);
                }
                done += step;
                return step;
            }
        };
    }

    public void discard(long count, String what) throws IOException {
        next(count, what).transferTo(OutputStream.nullOutputStream());
    }

    /** Counts content against the body's limit and checks that the stream can hold it, before memory is allocated. */
    public void expect(long bytes, String what, BodyBudget budget) {
        budget.spendContent(bytes);
        if (bytes > maxRemaining) {
            throw truncated(what, bytes, maxRemaining);
        }
    }

    /** Reads a tensor's elements. Call {@link #expect} first. */
    public HostTensor tensor(TensorType type, BodyBudget budget) throws IOException {
        HostTensor tensor = HostTensor.allocate(type, budget.allocator());
        elements(type, 0, tensor.data());
        FileElements.normaliseBools(tensor);
        return tensor;
    }

    /** Fills {@code into} with a tensor's next bytes, of which {@code before} have been read. */
    public void elements(TensorType type, long before, MemorySegment into) throws IOException {
        long bytes = into.byteSize();
        byte[] block = new byte[(int) Math.min(BLOCK, bytes)];
        for (long done = 0; done < bytes; ) {
            int count = read(block, 0, (int) Math.min(block.length, bytes - done));
            if (count < 0) {
                throw truncated(type.toString(), type.bytes(), before + done);
            }
            MemorySegment.copy(block, 0, into, JAVA_BYTE, done, count);
            done += count;
        }
    }

    /**
     * Reads all that is left into one segment.
     *
     * @param length how many bytes that is, or a negative number if it is not known
     */
    public MemorySegment rest(long length, HostAllocator allocator) throws IOException {
        if (length >= 0) {
            MemorySegment bytes = allocator.allocate(length);
            elements(new TensorType(DType.UINT8, Shape.of(length)), 0, bytes);
            return bytes;
        }
        Spool spool = new Spool(allocator);
        spool.writeAll(this);
        MemorySegment bytes = allocator.allocate(spool.size());
        spool.copyTo(bytes);
        spool.release();
        return bytes;
    }

    /** Whether this tensor may be left unread for a {@code TensorStream}. Bools may not, since they are normalised. */
    public boolean canStream(TensorType type) {
        return streaming && type.bytes() > 0 && type.dtype() != DType.BOOL;
    }

    public void allowStreaming() {
        streaming = true;
    }

    public void requireEnd(String what) throws IOException {
        if (read() >= 0) {
            throw new Problem(
                    Code.MALFORMED_BODY, "more bytes follow the end of " + what + "; send exactly what it describes.");
        }
    }

    public static boolean startsWith(byte[] bytes, byte[] prefix) {
        return bytes.length >= prefix.length && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
    }

    private static Problem truncated(String what, long needed, long found) {
        return new Problem(
                Code.MALFORMED_BODY,
                "the body is truncated: %s takes %d bytes and only %d follow; send all of it (with curl, --data-binary)."
                        .formatted(what, needed, found));
    }
}

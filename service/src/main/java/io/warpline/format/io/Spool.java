package io.warpline.format.io;

import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An append-only byte buffer that spills off the heap. Its last page is on the heap and all earlier ones are off it, so
 * a small request takes no native memory and a large one is never copied to grow. A write invalidates any open reader.
 */
public final class Spool {
    private static final int PAGE = 1 << 16;
    private static final int SEGMENT = 1 << 20;
    private static final int WINDOW = 1 << 12;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final HostAllocator allocator;
    private final List<MemorySegment> segments = new ArrayList<>();
    private long spilled;
    private byte[] page = new byte[0];
    private int used;

    public Spool(HostAllocator allocator) {
        this.allocator = allocator;
    }

    public long size() {
        return spilled + used;
    }

    public void write(int oneByte) {
        if (used == page.length) {
            makeRoom();
        }
        page[used++] = (byte) oneByte;
    }

    public void writeLong(long value) {
        if (page.length - used >= Long.BYTES) {
            LONGS.set(page, used, value);
            used += Long.BYTES;
            return;
        }
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            write((int) (value >>> shift));
        }
    }

    /** Appends all that is left of a stream. */
    public void writeAll(InputStream in) throws IOException {
        for (int count = 0; count >= 0; count = in.read(page, used, Math.min(page.length - used, BinaryInput.BLOCK))) {
            used += count;
            if (used == page.length) {
                makeRoom();
            }
        }
    }

    /** Appends all of another spool. */
    public void writeAll(Spool other) {
        for (long done = 0; done < other.size(); ) {
            if (used == page.length) {
                makeRoom();
            }
            int count = other.read(done, ByteBuffer.wrap(page, used, page.length - used));
            used += count;
            done += count;
        }
    }

    /** Copies bytes out. Those past the end of the spool are zero. */
    public byte[] read(long position, int count) {
        ByteBuffer into = ByteBuffer.allocate(count);
        read(position, into);
        return into.array();
    }

    /** Copies bytes from {@code position} on, until {@code into} is full or the spool ends, and returns how many. */
    int read(long position, ByteBuffer into) {
        long at = position;
        while (into.hasRemaining() && at < size()) {
            MemorySegment source = at >= spilled
                    ? MemorySegment.ofArray(page).asSlice(at - spilled)
                    : segments.get((int) (at / SEGMENT)).asSlice(at % SEGMENT);
            long count = Math.min(into.remaining(), Math.min(PAGE - at % PAGE, size() - at));
            into.put(source.asSlice(0, count).asByteBuffer());
            at += count;
        }
        return (int) (at - position);
    }

    /** Copies every byte into a segment of that size. */
    void copyTo(MemorySegment into) {
        for (long done = 0; done < spilled; done += SEGMENT) {
            MemorySegment.copy(segments.get((int) (done / SEGMENT)), 0, into, done, Math.min(SEGMENT, spilled - done));
        }
        MemorySegment.copy(page, 0, into, ValueLayout.JAVA_BYTE, spilled, used);
    }

    /** Returns the off-heap memory before the request ends. The spool can't be used afterwards. */
    public void release() {
        segments.forEach(allocator::release);
        segments.clear();
    }

    private void makeRoom() {
        if (page.length < PAGE) {
            page = Arrays.copyOf(page, Math.max(256, 4 * page.length));
            return;
        }
        if (spilled % SEGMENT == 0) {
            segments.add(allocator.allocate(SEGMENT));
        }
        MemorySegment.copy(page, 0, segments.getLast(), ValueLayout.JAVA_BYTE, spilled % SEGMENT, PAGE);
        spilled += PAGE;
        used = 0;
    }

    public Reader readFrom(long position) {
        return new Reader(position);
    }

    /** Reads what was written. The caller knows where that ends. */
    public final class Reader {
        private byte[] window = page;
        private byte @Nullable [] copy;
        private long windowStart;
        private int next;
        private int end;

        private Reader(long position) {
            seek(position);
        }

        public long position() {
            return windowStart + next;
        }

        public void seek(long position) {
            windowStart = position;
            next = 0;
            end = 0;
        }

        public byte read() {
            if (next == end) {
                slide();
            }
            return window[next++];
        }

        public long readLong() {
            if (end - next >= Long.BYTES) {
                next += Long.BYTES;
                return (long) LONGS.get(window, next - Long.BYTES);
            }
            long value = 0;
            for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
                value |= (read() & 0xFFL) << shift;
            }
            return value;
        }

        private void slide() {
            long position = position();
            if (position >= size()) {
                throw new IllegalStateException("read past the end of a spool");
            }
            if (position >= spilled) {
                window = page;
                windowStart = spilled;
                end = used;
            } else {
                copy = copy == null ? new byte[WINDOW] : copy;
                window = copy;
                windowStart = position - position % WINDOW;
                end = WINDOW;
                MemorySegment segment = segments.get((int) (windowStart / SEGMENT));
                MemorySegment.copy(segment, ValueLayout.JAVA_BYTE, windowStart % SEGMENT, window, 0, WINDOW);
            }
            next = (int) (position - windowStart);
        }
    }
}

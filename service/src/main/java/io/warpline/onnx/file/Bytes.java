package io.warpline.onnx.file;

import io.warpline.tensor.TensorSource;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** The bytes of a file or of a part of one, in a request's memory or in storage. Any thread may read them. */
public interface Bytes {
    long size();

    /** Gives {@code sink} a range, in order, at offsets that count from the range's start. */
    void read(long from, long length, TensorSource.Sink sink);

    default void copyTo(long from, MemorySegment into) {
        read(from, into.byteSize(), (at, bytes) -> MemorySegment.copy(bytes, 0, into, at, bytes.byteSize()));
    }

    default Bytes slice(long start, long size) {
        Objects.checkFromIndexSize(start, size, size());
        return new Slice(this, start, size);
    }

    static Bytes of(MemorySegment data) {
        return new InMemory(data);
    }

    record InMemory(MemorySegment data) implements Bytes {
        @Override
        public long size() {
            return data.byteSize();
        }

        @Override
        public void read(long from, long length, TensorSource.Sink sink) {
            sink.accept(0, data.asSlice(from, length));
        }
    }

    record Slice(Bytes whole, long start, long size) implements Bytes {
        @Override
        public void read(long from, long length, TensorSource.Sink sink) {
            whole.read(start + from, length, sink);
        }
    }
}

package io.warpline.format.value;

import io.warpline.tensor.DType;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Presents the bare lists of a saved document as tensors that devices keep between jobs. A list takes its type from what
 * it meets, so it has one such tensor for each type that it is converted to.
 */
public final class ResidentLists {
    private static final int ELEMENTS_AT_ONCE = 1 << 15;

    private final TensorSource.Key document;
    private final long version;
    private final Map<TensorSource.Key, TensorSource> sources = new ConcurrentHashMap<>();

    /** The lists' keys begin with that of their document, and they all have its version. */
    public ResidentLists(TensorSource.Key document, long version) {
        this.document = document;
        this.version = version;
    }

    /** The keys under which a device may hold one of them. */
    public Set<TensorSource.Key> keys() {
        return Set.copyOf(sources.keySet());
    }

    /** @param position where the list starts on the document's tape */
    TensorSource source(BareList list, long position, DType type, Saturation saturation) {
        String name = "%s#%d %s %s".formatted(document.name(), position, type, saturation);
        return sources.computeIfAbsent(
                new TensorSource.Key(document.tenant(), name),
                key -> new Converted(key, version, new TensorType(type, list.shape()), list, saturation));
    }

    private record Converted(Key key, long version, TensorType type, BareList list, Saturation saturation)
            implements TensorSource {
        @Override
        public void read(Sink sink) {
            DType dtype = type.dtype();
            long size = type.shape().size();
            Tape.Cursor cursor = list.cursor();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment block = arena.allocate(Math.min(size, ELEMENTS_AT_ONCE) * dtype.bytes(), Long.BYTES);
                for (long done = 0; done < size; done += ELEMENTS_AT_ONCE) {
                    long count = Math.min(size - done, ELEMENTS_AT_ONCE);
                    for (long i = 0; i < count; i++) {
                        dtype.store(block, i, cursor.nextNumeral().bitsAs(dtype, saturation));
                    }
                    sink.accept(done * dtype.bytes(), block.asSlice(0, count * dtype.bytes()));
                }
            }
        }
    }
}

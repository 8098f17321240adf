package io.warpline.onnx;

import io.warpline.onnx.file.Bytes;
import io.warpline.onnx.file.Weight;
import io.warpline.op.Term;
import io.warpline.plan.GraphBuilder;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** A model's weights as tensors that devices keep between calls. A weight has one for each type that it is wanted in. */
final class Weights {
    private static final int ELEMENTS_AT_ONCE = 1 << 18;

    private final TensorSource.Key program;
    private final long version;
    private final Map<TensorSource.Key, TensorSource> sources = new ConcurrentHashMap<>();

    /** The weights' keys begin with that of their program, and they all have its version. */
    Weights(TensorSource.Key program, long version) {
        this.program = program;
        this.version = version;
    }

    Set<TensorSource.Key> keys() {
        return Set.copyOf(sources.keySet());
    }

    boolean owns(Resident weight) {
        return sources.containsKey(weight.key());
    }

    /** @param type the weight's own, or another float type if it is a float */
    TensorSource source(Weight weight, DType type) {
        return sources.computeIfAbsent(
                new TensorSource.Key(program.tenant(), program.name() + "#" + weight.id() + " " + type),
                key -> new Resident(
                        key, version, new TensorType(type, weight.type().shape()), weight));
    }

    /** Whether a tensor has one value everywhere, and so can be a constant of a formula. */
    static boolean isUniform(HostTensor tensor) {
        long size = tensor.shape().size();
        return size > 0
                && LongStream.range(1, size).allMatch(index -> tensor.get(index).equals(tensor.get(0)));
    }

    /** A term for values on the host. */
    static Term constant(GraphBuilder graph, HostTensor tensor) {
        if (tensor.shape().size() == 0) {
            return Term.full(graph, tensor.dtype(), 0, tensor.shape());
        }
        return isUniform(tensor)
                ? Term.full(graph, tensor.get(0), tensor.shape())
                : Term.of(graph, graph.upload(tensor));
    }

    record Resident(Key key, long version, TensorType type, Weight weight) implements TensorSource {
        @Override
        public void read(Sink sink) {
            if (type.equals(weight.type())) {
                weight.data().read(0, type.bytes(), sink);
                return;
            }
            DType from = weight.type().dtype();
            DType to = type.dtype();
            long size = type.shape().size();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment given = arena.allocate(Math.min(size, ELEMENTS_AT_ONCE) * from.bytes(), Long.BYTES);
                MemorySegment converted = arena.allocate(Math.min(size, ELEMENTS_AT_ONCE) * to.bytes(), Long.BYTES);
                Bytes data = weight.data();
                if (data instanceof ComputedWeight) { // Each read would compute all of it.
                    MemorySegment whole = arena.allocate(data.size(), Long.BYTES);
                    data.copyTo(0, whole);
                    data = Bytes.of(whole);
                }
                for (long done = 0; done < size; done += ELEMENTS_AT_ONCE) {
                    long count = Math.min(size - done, ELEMENTS_AT_ONCE);
                    data.copyTo(done * from.bytes(), given.asSlice(0, count * from.bytes()));
                    for (long index = 0; index < count; index++) {
                        to.store(converted, index, Floats.encode(to, Floats.decode(from, from.load(given, index))));
                    }
                    sink.accept(done * to.bytes(), converted.asSlice(0, count * to.bytes()));
                }
            }
        }
    }
}

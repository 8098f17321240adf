package io.warpline.store.blob;

import io.warpline.format.binary.Safetensors;
import io.warpline.format.binary.Safetensors.Member;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource.Sink;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;

/** Reads the tensors in a blob. A read throws a {@link io.warpline.problem.Problem} on damage. Not thread-safe. */
public final class OpenBlob implements AutoCloseable {
    private final BlobReader reader;
    private final Map<String, Member> members;

    OpenBlob(BlobFiles files, Blob blob, String owner) {
        reader = new BlobReader(files, blob, owner);
        try {
            byte[] header = new byte[Math.toIntExact(Long.BYTES + reader.readLong(0))];
            reader.read(0, MemorySegment.ofArray(header));
            members = Safetensors.members(header);
        } catch (RuntimeException failure) {
            reader.close();
            throw failure;
        }
    }

    public SequencedMap<String, TensorType> types() {
        SequencedMap<String, TensorType> types = new LinkedHashMap<>();
        members.forEach((name, member) -> types.put(name, member.type()));
        return types;
    }

    public HostTensor read(String name, HostAllocator allocator) {
        Member member = member(name);
        HostTensor tensor = HostTensor.allocate(member.type(), allocator);
        reader.read(member.position(), tensor.data());
        return tensor;
    }

    /** Gives {@code sink} a member's bytes from {@code from} on, at offsets that count from {@code offset}. */
    public void read(String name, long from, long length, long offset, Sink sink) {
        Member member = member(name);
        Objects.checkFromIndexSize(from, length, member.type().bytes());
        reader.read(member.position() + from, length, offset, sink);
    }

    public long readLong(String name, long index) {
        return reader.readLong(member(name).position() + index * Long.BYTES);
    }

    /** Where a member lies, for a reader that comes back to it with a {@link BlobReader}. */
    public Member member(String name) {
        return Objects.requireNonNull(members.get(name), name);
    }

    @Override
    public void close() {
        reader.close();
    }
}

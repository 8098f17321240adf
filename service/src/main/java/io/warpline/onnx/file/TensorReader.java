package io.warpline.onnx.file;

import com.google.protobuf.WireFormat;
import io.warpline.format.io.FileElements;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads one TensorProto, whose elements may be raw, in a typed field, or in another file. */
final class TensorReader {
    private static final long EXTERNAL = 1;
    private static final int MAX_RANK = 8;

    private final Wire wire;
    private final LongStream.Builder extents = LongStream.builder();
    private final LongStream.Builder numbers = LongStream.builder();
    private final Map<String, String> placement = new HashMap<>();
    private String name = "";
    private long elementType;
    private boolean external;
    private @Nullable Bytes raw;

    TensorReader(Wire wire) throws IOException {
        this.wire = wire;
        wire.message(this::readField);
    }

    private void readField() throws IOException {
        switch (wire.field()) {
            case 1 -> wire.numbers(WireFormat.WIRETYPE_VARINT, extents);
            case 2 -> elementType = wire.integer();
            case 4 -> readFloats(WireFormat.WIRETYPE_FIXED32);
            case 5, 7, 11 -> wire.numbers(WireFormat.WIRETYPE_VARINT, numbers);
            case 8 -> name = wire.text();
            case 9 -> readRaw();
            case 10 -> readFloats(WireFormat.WIRETYPE_FIXED64);
            case 13 -> readPlacement();
            case 14 -> external = wire.integer() == EXTERNAL;
            default -> wire.skip();
        }
    }

    /** Packed floats are laid out as raw ones are. */
    private void readFloats(int wireType) throws IOException {
        if (wire.isDelimited()) {
            readRaw();
        } else {
            wire.numbers(wireType, numbers);
        }
    }

    private void readRaw() throws IOException {
        if (raw != null && raw.size() > 0) {
            throw invalid("has its elements twice");
        }
        raw = wire.bytes();
    }

    private void readPlacement() throws IOException {
        String[] pair = {"", ""};
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> pair[0] = wire.text();
                case 2 -> pair[1] = wire.text();
                default -> wire.skip();
            }
        });
        placement.put(pair[0], pair[1]);
    }

    String name() {
        return name;
    }

    long elementType() {
        return elementType;
    }

    Weight toWeight(String id, DType dtype, Function<String, Bytes> externalFiles, HostAllocator memory) {
        long[] shape = extents.build().toArray();
        if (shape.length > MAX_RANK || Arrays.stream(shape).anyMatch(extent -> extent < 0)) {
            throw invalid("has a negative extent, or more than " + MAX_RANK + " axes");
        }
        TensorType type = new TensorType(dtype, Shape.of(shape));
        long[] listed = numbers.build().toArray();
        Bytes data = external
                ? externalData(type, externalFiles)
                : raw != null && listed.length == 0 ? raw : pack(dtype, listed, memory);
        if (data.size() != type.bytes()) {
            throw invalid("is %s, but has %s of data".formatted(type, Problem.bytes(data.size())));
        }
        boolean small = type.shape().size() <= Weight.SMALL;
        if (!small && dtype != DType.BOOL) {
            return new Weight(id, type, data, null);
        }
        memory.useHeap(type.bytes());
        HostTensor values = Weight.onHeap(type);
        data.copyTo(0, values.data());
        FileElements.normaliseBools(values);
        return new Weight(id, type, Bytes.of(values.data()), small ? values : null);
    }

    private static Bytes pack(DType dtype, long[] listed, HostAllocator memory) {
        TensorType type = new TensorType(dtype, Shape.of(listed.length));
        memory.useHeap(type.bytes());
        MemorySegment data = Weight.onHeap(type).data();
        for (int index = 0; index < listed.length; index++) {
            dtype.store(data, index, listed[index]);
        }
        return Bytes.of(data);
    }

    private Bytes externalData(TensorType type, Function<String, Bytes> externalFiles) {
        String location = placement.getOrDefault("location", "");
        Bytes file = externalFiles.apply(location);
        long offset = placed("offset", 0);
        long length = placed("length", type.bytes());
        if (offset > file.size() || length > file.size() - offset) {
            throw new Problem(
                            Code.MALFORMED_BODY,
                            "the tensor %s lies past the end of %s, which has %s; send the whole file."
                                    .formatted(
                                            Problem.quote(name), Problem.quote(location), Problem.bytes(file.size())))
                    .inField("model");
        }
        return file.slice(offset, length);
    }

    private long placed(String key, long byDefault) {
        String text = placement.get(key);
        if (text != null && !text.matches("\\d{1,18}")) {
            throw invalid("has %s as its %s".formatted(Problem.quote(text), key));
        }
        return text == null ? byDefault : Long.parseLong(text);
    }

    private Problem invalid(String fault) {
        return ModelFile.invalid("the tensor " + Problem.quote(name) + " " + fault);
    }
}

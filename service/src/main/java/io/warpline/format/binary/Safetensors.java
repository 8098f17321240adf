package io.warpline.format.binary;

import static java.util.Objects.requireNonNull;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.FileElements;
import io.warpline.format.io.Limits;
import io.warpline.format.json.Json;
import io.warpline.format.value.NullValue;
import io.warpline.format.value.TensorValue;
import io.warpline.format.value.UnsupportedArray;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Function;
import tools.jackson.core.JsonGenerator;

/** The safetensors format: a length, a JSON header that places each tensor, then their elements with no gaps. */
public final class Safetensors {
    /** A tensor in a file, whose elements start {@code position} bytes into it. */
    public record Member(TensorType type, long position) {}

    /** The one key of a header that is not a tensor. */
    public static final String METADATA = "__metadata__";

    private Safetensors() {}

    public static SequencedMap<String, Value> read(BinaryInput in, BodyBudget budget) throws IOException {
        List<SafetensorsHeader.Entry> entries = SafetensorsHeader.read(in, budget);
        SequencedMap<String, Value> members = new LinkedHashMap<>();
        entries.forEach(entry -> members.put(entry.name(), NullValue.INSTANCE));
        List<SafetensorsHeader.Entry> placed = entries.stream()
                .sorted(Comparator.comparingLong(SafetensorsHeader.Entry::begin)
                        .thenComparingLong(SafetensorsHeader.Entry::end))
                .toList();
        in.expect(span(placed), "the safetensors data", budget);
        for (SafetensorsHeader.Entry entry : placed) {
            TensorType type = entry.type();
            if (type == null) {
                in.discard(entry.end() - entry.begin(), "the member " + Problem.quote(entry.name()));
                members.put(entry.name(), new UnsupportedArray(Problem.quote(entry.dtype())));
            } else {
                members.put(entry.name(), new TensorValue(in.tensor(type, budget)));
            }
        }
        in.requireEnd("the last tensor in the safetensors header");
        return members;
    }

    private static long span(List<SafetensorsHeader.Entry> placed) {
        long end = 0;
        for (SafetensorsHeader.Entry entry : placed) {
            if (entry.begin() != end) {
                throw new Problem(
                        Code.MALFORMED_BODY,
                        "the safetensors member %s begins at %d, not %d; data_offsets must leave no gap and not overlap."
                                .formatted(Problem.quote(entry.name()), entry.begin(), end));
            }
            end = entry.end();
        }
        return end;
    }

    /** Writes all that follows the tensors' {@link #header}. */
    public static void writeElements(Map<String, HostTensor> tensors, OutputStream out) throws IOException {
        for (Map.Entry<String, HostTensor> tensor : widestFirst(tensors, HostTensor::dtype)) {
            FileElements.write(tensor.getValue().data(), out);
        }
    }

    /** The bytes of a file that come before its elements, which follow in the order of its {@link #members}. */
    public static byte[] header(Map<String, TensorType> types, Map<String, String> metadata) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator json = Json.generator(text)) {
            json.writeStartObject();
            if (!metadata.isEmpty()) {
                json.writeObjectPropertyStart(METADATA);
                metadata.forEach(json::writeStringProperty);
                json.writeEndObject();
            }
            long offset = 0;
            for (Map.Entry<String, TensorType> entry : widestFirst(types, TensorType::dtype)) {
                TensorType type = entry.getValue();
                json.writeObjectPropertyStart(entry.getKey());
                json.writeStringProperty("dtype", code(type.dtype()));
                json.writeName("shape")
                        .writeArray(type.shape().toArray(), 0, type.shape().rank());
                json.writeName("data_offsets").writeArray(new long[] {offset, offset + type.bytes()}, 0, 2);
                json.writeEndObject();
                offset += type.bytes();
            }
            json.writeEndObject();
        }
        while (text.size() % Long.BYTES != 0) {
            text.write(' ');
        }
        return ByteBuffer.allocate(Long.BYTES + text.size())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(text.size())
                .put(text.toByteArray())
                .array();
    }

    /** Where the tensors lie in a file that opens with a {@link #header}, for a reader that does not want them all. */
    public static SequencedMap<String, Member> members(byte[] header) {
        BodyBudget budget = new BodyBudget(Limits.NONE, bytes -> MemorySegment.NULL);
        SequencedMap<String, Member> members = new LinkedHashMap<>();
        try {
            for (var entry :
                    SafetensorsHeader.read(new BinaryInput(new ByteArrayInputStream(header), header.length), budget)) {
                members.put(entry.name(), new Member(requireNonNull(entry.type()), header.length + entry.begin()));
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return members;
    }

    /** In this order every tensor is aligned, which readers that map the file need. */
    private static <T> List<Map.Entry<String, T>> widestFirst(Map<String, T> tensors, Function<T, DType> dtype) {
        return tensors.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        entry -> -dtype.apply(entry.getValue()).bytes()))
                .toList();
    }

    static String code(DType type) {
        return switch (type) {
            case BOOL -> "BOOL";
            // C128 is our extension of the format. A reply has it only if the request says that it is understood.
            case COMPLEX64, COMPLEX128 -> "C" + Byte.SIZE * type.bytes();
            case BFLOAT16 -> "BF16";
            case FLOAT16, FLOAT32, FLOAT64 -> "F" + Byte.SIZE * type.bytes();
            case INT8, INT16, INT32, INT64 -> "I" + Byte.SIZE * type.bytes();
            case UINT8, UINT16, UINT32, UINT64 -> "U" + Byte.SIZE * type.bytes();
        };
    }
}

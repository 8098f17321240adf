package io.warpline.format.json;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.format.io.Limits;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JsonGenerator;

/** Writes tensors as the typed JSON objects that the service also reads. */
public final class JsonTensorWriter {
    public enum Encoding {
        /** Nested lists under {@code data}, or for a complex tensor under {@code real} and {@code imag}. */
        NUMBERS,
        BASE64
    }

    /** A multiple of three, so that only the last block is padded. */
    private static final int BASE64_BLOCK = 3 << 14;

    private JsonTensorWriter() {}

    public static Optional<Problem> refusal(Collection<TensorType> types, Limits limits) {
        long elements = 0;
        for (TensorType type : types) {
            elements += innermostItems(type.shape()) * type.dtype().partCount();
        }
        if (elements <= limits.jsonReplyElements()) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                Code.TOO_LARGE,
                "the reply has %d elements and the limit for JSON is %d; ask for format=npy, npz, safetensors or raw."
                        .formatted(elements, limits.jsonReplyElements())));
    }

    /** How many innermost items the JSON has: numbers, or the empty lists of an empty tensor. */
    private static long innermostItems(Shape shape) {
        long count = 1;
        for (int axis = 0; axis < shape.rank() && shape.extent(axis) > 0; axis++) {
            count *= shape.extent(axis);
        }
        return count;
    }

    /** Writes an object with each tensor under its name. */
    public static void writeAll(Map<String, HostTensor> tensors, Encoding encoding, JsonGenerator json) {
        json.writeStartObject();
        tensors.forEach((name, tensor) -> {
            json.writeObjectPropertyStart(name);
            writeType(tensor.type(), json);
            writeElements(tensor, encoding, json);
            json.writeEndObject();
        });
        json.writeEndObject();
    }

    /** Adds the members "dtype" and "shape" to an open object. */
    public static void writeType(TensorType type, JsonGenerator json) {
        json.writeStringProperty("dtype", type.dtype().toString());
        json.writeName("shape")
                .writeArray(type.shape().toArray(), 0, type.shape().rank());
    }

    /** Adds the elements to an open object. */
    public static void writeElements(HostTensor tensor, Encoding encoding, JsonGenerator json) {
        if (encoding == Encoding.BASE64) {
            writeBase64(tensor.data(), json.writeName("base64"));
        } else if (tensor.dtype().isComplex()) {
            writeAxis(tensor, 0, 0, json.writeName("real"));
            writeAxis(tensor, 0, 1, json.writeName("imag"));
        } else {
            writeAxis(tensor, 0, 0, json.writeName("data"));
        }
    }

    private static void writeBase64(MemorySegment data, JsonGenerator json) {
        json.writeRawValue("\"");
        for (long done = 0; done < data.byteSize(); done += BASE64_BLOCK) {
            byte[] block = data.asSlice(done, Math.min(BASE64_BLOCK, data.byteSize() - done))
                    .toArray(JAVA_BYTE);
            json.writeRaw(Base64.getEncoder().encodeToString(block));
        }
        json.writeRaw('"');
    }

    /** Writes the part of the tensor that starts at {@code first}, an index of its flat parts, and gives the next such index. */
    private static long writeAxis(HostTensor tensor, int axis, long first, JsonGenerator json) {
        if (axis == tensor.shape().rank()) {
            DType part = tensor.dtype().partType();
            writeNumber(part, part.load(tensor.data(), first), json);
            return first + tensor.dtype().partCount();
        }
        long next = first;
        json.writeStartArray();
        for (long i = tensor.shape().extent(axis); i > 0; i--) {
            next = writeAxis(tensor, axis + 1, next, json);
        }
        json.writeEndArray();
        return next;
    }

    /** Jackson writes the shortest digits that give the same bits, and non-finite values as strings. */
    private static JsonGenerator writeNumber(DType dtype, long bits, JsonGenerator json) {
        return switch (dtype) {
            case COMPLEX64, COMPLEX128 -> throw DType.unexpectedComplex();
            case BOOL -> json.writeBoolean(bits != 0);
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32 -> json.writeNumber(bits);
            case UINT64 -> bits < 0 ? json.writeNumber(Long.toUnsignedString(bits)) : json.writeNumber(bits);
            case FLOAT16, BFLOAT16, FLOAT64 -> json.writeNumber(Floats.decode(dtype, bits));
            case FLOAT32 -> {
                double value = Floats.decode(dtype, bits);
                yield Floats.hasSafeShortestDigits((float) value)
                        ? json.writeNumber((float) value)
                        : json.writeNumber(value);
            }
        };
    }
}

package io.warpline.oip;

import io.warpline.format.FramedBody;
import io.warpline.format.value.JsonArrayValue;
import io.warpline.format.value.StringValue;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Reads an input of the datatype BYTES as a list of texts. */
final class TextInputs {
    private static final long MAX_BYTES = 32 << 20;

    /** The approximate heap that a text takes, beside its characters. */
    private static final int TEXT_BYTES = 128;

    private TextInputs() {}

    /** Texts that are listed in the JSON, flat or nested. */
    static Value listed(Value data, Shape shape) {
        List<Value> texts = new ArrayList<>();
        flatten(data, texts);
        return counted(texts, shape);
    }

    private static void flatten(Value value, List<Value> into) {
        if (value instanceof JsonArrayValue list) {
            list.itemsAsWritten().forEach(item -> flatten(item, into));
        } else {
            into.add(value);
        }
    }

    /** Texts that follow the JSON, each as its length in four bytes and then its UTF-8. */
    static Value read(FramedBody body, long size, Shape shape, HostAllocator memory) throws IOException {
        if (size < 0 || size > MAX_BYTES) {
            throw new Problem(
                    Code.TOO_LARGE, "the binary_data_size of texts must be from 0 to %d.".formatted(MAX_BYTES));
        }
        ByteBuffer bytes = body.next(new TensorType(DType.UINT8, Shape.of(size)))
                .data()
                .asByteBuffer()
                .order(ByteOrder.LITTLE_ENDIAN);
        List<Value> texts = new ArrayList<>();
        while (bytes.hasRemaining()) {
            int length = bytes.remaining() < Integer.BYTES ? -1 : bytes.getInt();
            if (length < 0 || length > bytes.remaining()) {
                throw malformed();
            }
            memory.useHeap(TEXT_BYTES + 4L * length);
            try {
                texts.add(new StringValue(StandardCharsets.UTF_8
                        .newDecoder()
                        .decode(bytes.slice(bytes.position(), length))
                        .toString()));
            } catch (CharacterCodingException _) {
                throw malformed();
            }
            bytes.position(bytes.position() + length);
        }
        return counted(texts, shape);
    }

    private static Problem malformed() {
        return new Problem(
                Code.MALFORMED_BODY, "the texts can't be read; send each as its length in four bytes, and its UTF-8.");
    }

    private static Value counted(List<Value> texts, Shape shape) {
        if (texts.size() != shape.size()) {
            throw new Problem(
                    Code.SHAPE_MISMATCH, "the input has %d texts, but its shape is %s.".formatted(texts.size(), shape));
        }
        return Value.of(texts);
    }
}

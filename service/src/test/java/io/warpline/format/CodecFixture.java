package io.warpline.format;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.warpline.format.io.BlockStream;
import io.warpline.format.io.Limits;
import io.warpline.format.json.Json;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the codecs' tests share. */
public final class CodecFixture {
    /** Dirty, as pooled memory is. */
    public static final HostAllocator MEMORY =
            bytes -> Arena.ofAuto().allocate(bytes, 16).fill((byte) 0x5A);

    static final HostAllocator NO_MEMORY = bytes -> {
        throw new AssertionError("allocated " + bytes + " bytes");
    };

    private CodecFixture() {}

    public static Payload decode(byte[] body) {
        return decode(body, Map.of());
    }

    public static Payload decode(byte[] body, Map<String, String> headers) {
        return decode(new Decoder(Limits.DEFAULT, MEMORY), new ByteArrayInputStream(body), body.length, headers);
    }

    public static Payload decode(Decoder decoder, InputStream body, long length, Map<String, String> headers) {
        try {
            return decoder.read(body, length, headers::get);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] encode(Format format, Map<String, HostTensor> tensors) {
        var out = new ByteArrayOutputStream();
        try {
            format.write(tensors, Map.of(), out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    public static Value single(Payload payload) {
        return ((Payload.Single) payload).value();
    }

    public static Map<String, Value> members(Payload payload) {
        return ((Payload.Archive) payload).members();
    }

    public static HostTensor tensor(Value value) {
        return (HostTensor) value.operand();
    }

    public static HostTensor typed(String dtype, String data) {
        return tensor(Json.read("{\"data\": " + data + ", \"dtype\": \"" + dtype + "\"}", MEMORY));
    }

    public static byte[] bytes(HostTensor tensor) {
        return tensor.data().toArray(JAVA_BYTE);
    }

    public static long[] bits(HostTensor tensor) {
        return LongStream.range(0, tensor.shape().size())
                .map(i -> tensor.get(i).bits())
                .toArray();
    }

    public static byte[] npy(String descr, boolean fortran, String shape, byte... data) {
        String header = "{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"
                .formatted(descr, fortran ? "True" : "False", shape);
        return ByteBuffer.allocate(10 + header.length() + data.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("\u0093NUMPY\1\0".getBytes(ISO_8859_1))
                .putShort((short) header.length())
                .put(header.getBytes(ISO_8859_1))
                .put(data)
                .array();
    }

    public static byte[] safetensors(String header, byte... data) {
        return ByteBuffer.allocate(8 + header.length() + data.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(header.length())
                .put(header.replace('\'', '"').getBytes(ISO_8859_1))
                .put(data)
                .array();
    }

    /** Gives a few bytes at a time, as a network does. */
    public static InputStream trickle(byte[] body, int step) {
        return new ByteArrayInputStream(body) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(length, step));
            }
        };
    }

    /** {@code start}, then {@code unit} without end. */
    static InputStream endless(String start, String unit) {
        byte[] block = unit.repeat(1000).getBytes(ISO_8859_1);
        return new BlockStream() {
            private ByteBuffer next = ByteBuffer.wrap(start.getBytes(ISO_8859_1));

            @Override
            protected int readBlock(byte[] buffer, int offset, int length) {
                next = next.hasRemaining() ? next : ByteBuffer.wrap(block);
                int count = Math.min(length, next.remaining());
                next.get(buffer, offset, count);
                return count;
            }
        };
    }

    public static Problem assertRefused(Code code, String cause, ThrowingCallable work) {
        Problem problem = catchThrowableOfType(Problem.class, work);
        assertThat(problem)
                .hasMessageContaining(cause)
                .extracting(Problem::code)
                .isEqualTo(code);
        return problem;
    }
}

package io.warpline.fuzz;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.format.Decoder;
import io.warpline.format.Payload;
import io.warpline.format.TableFile;
import io.warpline.format.io.Limits;
import io.warpline.format.table.TableOptions;
import io.warpline.format.value.Value;
import io.warpline.memory.HostMemory;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads a body twice, whole and in small pieces, into memory that is dirty in two ways. Both must give the same. */
final class Bodies {
    private static final Limits LIMITS = new Limits(1 << 16, 1 << 16, 1 << 16, 8);
    private static final HostMemory MEMORY = new HostMemory(64 << 20);

    private Bodies() {}

    static void check(byte[] body, String contentType) throws IOException {
        InputStream trickle = new ByteArrayInputStream(body) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(length, 1 + body.length % 7));
            }
        };
        Object whole = read(new ByteArrayInputStream(body), body.length, contentType, (byte) 0);
        Object pieces = read(trickle, -1, contentType, (byte) -1);
        if (!whole.equals(pieces)) {
            throw new AssertionError(whole + " is not " + pieces);
        }
    }

    private static Object read(InputStream body, long length, String contentType, byte dirt) throws IOException {
        try (HostMemory.Scope scope = MEMORY.openScope()) {
            HostAllocator memory = bytes -> scope.allocate(bytes).fill(dirt);
            return describe(
                    new Decoder(LIMITS, memory).read(body, length, Map.of("Content-Type", contentType)::get), memory);
        } catch (Problem problem) {
            Target.fair(problem);
            return "refused";
        }
    }

    private static Object describe(Payload payload, HostAllocator memory) {
        return switch (payload) {
            case Payload.Empty _ -> "empty";
            case Payload.Single(TableFile table) ->
                List.of(
                        attempt(() -> table.columns(TableOptions.NONE)),
                        attempt(() -> describe(table.read(TableOptions.NONE), memory)));
            case Payload.Single(Value value) -> describe(value, memory);
            case Payload.Text(Value value) -> describe(value, memory);
            case Payload.Archive archive ->
                archive.members().values().stream()
                        .map(it -> describe(it, memory))
                        .toList();
            case Payload.Form form ->
                form.parts().stream().map(it -> describe(it.content(), memory)).toList();
        };
    }

    /** Asks a value for each of its forms. */
    private static Object describe(Value value, HostAllocator memory) {
        return List.of(
                attempt(value::text),
                attempt(() -> describe(value.operand(), memory)),
                attempt(() -> value.fields().values().stream()
                        .map(it -> describe(it, memory))
                        .toList()),
                attempt(() -> value.items().stream()
                        .limit(4)
                        .map(it -> attempt(() -> describe(it.operand(), memory)))
                        .toList()));
    }

    private static Object describe(Operand operand, HostAllocator memory) {
        return switch (operand) {
            case Operand.Named(String name) -> name;
            case HostTensor tensor ->
                List.of(tensor.type(), Arrays.hashCode(tensor.data().toArray(JAVA_BYTE)));
            case BareValues bare ->
                Stream.of(DType.BOOL, DType.INT8, DType.UINT64, DType.BFLOAT16, DType.FLOAT64)
                        .map(type -> List.of(
                                bare.fits(type),
                                bare.digitsRoundedBy(type),
                                attempt(() -> describe(bare.toTensor(type, memory), memory))))
                        .toList();
        };
    }

    private static Object attempt(Supplier<Object> form) {
        try {
            return form.get();
        } catch (Problem problem) {
            return Target.fair(problem);
        }
    }
}

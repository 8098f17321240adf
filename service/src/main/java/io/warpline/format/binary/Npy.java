package io.warpline.format.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.FileElements;
import io.warpline.format.value.TensorValue;
import io.warpline.format.value.UnsupportedArray;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads NumPy's {@code .npy}, versions 1 to 3, and writes version 1: a Python dictionary, then the elements. */
public final class Npy {
    public static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);

    private static final int MAX_HEADER = 0xFFFF;
    private static final int ALIGNMENT = 64;
    private static final Pattern DESCR =
            Pattern.compile("['\"]descr['\"]\\s*+:\\s*+(?:['\"]([<>|=]?)([^'\"]++)['\"]|[\\[(])");
    private static final Pattern ORDER = Pattern.compile("['\"]fortran_order['\"]\\s*+:\\s*+(True|False)");
    /** Python 2 wrote long integers with an L. */
    private static final Pattern SHAPE = Pattern.compile("['\"]shape['\"]\\s*+:\\s*+\\(([\\d\\s,L]*+)\\)");

    private static final Map<String, DType> TYPES = Arrays.stream(DType.values())
            .filter(type -> type != DType.BFLOAT16)
            .collect(Collectors.toUnmodifiableMap(Npy::code, type -> type));

    private Npy() {}

    /** Reads an array up to the end of {@code in}. Of an {@link UnsupportedArray} one it reads the header alone. */
    public static Value read(BinaryInput in, BodyBudget budget) throws IOException {
        String header = readHeader(in);
        Matcher descr = find(DESCR, header, "descr");
        if (descr.group(2) == null) {
            return new UnsupportedArray("structured");
        }
        DType dtype = TYPES.get(descr.group(2));
        if (dtype == null) {
            return new UnsupportedArray(
                    kind(descr.group(2)) + " (" + Problem.quote(descr.group(1) + descr.group(2)) + ")");
        }
        boolean fortran = find(ORDER, header, "fortran_order").group(1).equals("True");
        String extents = find(SHAPE, header, "shape").group(1).replace("L", "");
        TensorType type = new TensorType(dtype, Raw.shape(extents, budget.limits(), Code.MALFORMED_BODY));
        in.expect(type.bytes(), type.toString(), budget);
        boolean bigEndian = descr.group(1).equals(">");
        if (!fortran && !bigEndian && in.canStream(type)) {
            return new TensorStream(type, in, budget, "the .npy array");
        }
        HostTensor tensor = in.tensor(type, budget);
        in.requireEnd("the .npy array");
        if (bigEndian) {
            FileElements.swapBytes(tensor);
        }
        return new TensorValue(fortran ? FileElements.fromFortranOrder(tensor, budget.allocator()) : tensor);
    }

    private static String readHeader(BinaryInput in) throws IOException {
        byte[] start = in.takeBytes(MAGIC.length + 2, "the start of a .npy file");
        if (!BinaryInput.startsWith(start, MAGIC)) {
            throw malformed("the data does not start as a .npy file does");
        }
        int version = start[MAGIC.length];
        if (version < 1 || version > 3) {
            throw malformed("the .npy file has version " + version + ", and 1 to 3 are read");
        }
        ByteBuffer size = in.take(version == 1 ? Short.BYTES : Integer.BYTES, "the .npy header's length");
        long length = version == 1 ? size.getChar() : Integer.toUnsignedLong(size.getInt());
        if (length > MAX_HEADER) {
            throw malformed("the .npy header takes %d bytes and the limit is %d".formatted(length, MAX_HEADER));
        }
        return new String(in.takeBytes((int) length, "the .npy header"), ISO_8859_1);
    }

    private static Matcher find(Pattern pattern, String header, String key) {
        Matcher matcher = pattern.matcher(header);
        if (!matcher.find()) {
            throw malformed("the .npy header has no valid '" + key + "'");
        }
        return matcher;
    }

    private static String kind(String code) {
        return switch (code.charAt(0)) {
            case 'O' -> "object, stored as a pickle";
            case 'c' -> "complex long double";
            case 'U' -> "Unicode string";
            case 'S', 'a' -> "byte string";
            case 'M' -> "datetime64";
            case 'm' -> "timedelta64";
            case 'V' -> "void, as which NumPy saves bfloat16; safetensors carries that";
            case 'f' -> "long double";
            default -> "unknown";
        };
    }

    private static Problem malformed(String fault) {
        return new Problem(Code.MALFORMED_BODY, fault + "; send a file as numpy.save writes it.");
    }

    public static void write(HostTensor tensor, OutputStream out) throws IOException {
        out.write(header(tensor.type()));
        FileElements.write(tensor.data(), out);
    }

    public static byte[] header(TensorType type) {
        String dictionary = "{'descr': '" + (type.dtype().bytes() == 1 ? '|' : '<') + code(type.dtype())
                + "', 'fortran_order': False, 'shape': " + tuple(type.shape()) + ", }";
        int prefix = MAGIC.length + 2 + Short.BYTES;
        int total = Math.ceilDiv(prefix + dictionary.length() + 1, ALIGNMENT) * ALIGNMENT;
        byte[] header = new byte[total];
        Arrays.fill(header, (byte) ' ');
        return ByteBuffer.wrap(header)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .put((byte) 1)
                .put((byte) 0)
                .putShort((short) (total - prefix))
                .put(dictionary.getBytes(ISO_8859_1))
                .put(total - 1, (byte) '\n')
                .array();
    }

    private static String tuple(Shape shape) {
        String list = shape.toString();
        return "(" + list.substring(1, list.length() - 1) + (shape.rank() == 1 ? ",)" : ")");
    }

    private static String code(DType type) {
        return switch (type) {
            case BOOL -> "b1";
            case INT8, INT16, INT32, INT64 -> "i" + type.bytes();
            case UINT8, UINT16, UINT32, UINT64 -> "u" + type.bytes();
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> "f" + type.bytes();
            case COMPLEX64, COMPLEX128 -> "c" + type.bytes();
        };
    }
}

package io.warpline.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads and writes NumPy's .npy files. */
final class Npy {
    private static final String MAGIC = "\223NUMPY";
    private static final int MAX_HEADER = 1 << 16;
    private static final int ALIGNMENT = 64;
    private static final Pattern DESCR = Pattern.compile("'descr'\\s*:\\s*'[<>|=]([^']+)'");
    private static final Pattern SHAPE = Pattern.compile("'shape'\\s*:\\s*\\(([^)]*)\\)");
    private static final Pattern FORTRAN = Pattern.compile("'fortran_order'\\s*:\\s*True");

    private Npy() {}

    static Tensor read(Path file) throws IOException {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
            if (!new String(in.readNBytes(MAGIC.length()), ISO_8859_1).equals(MAGIC)) {
                throw new IOException(file + " is not an .npy file");
            }
            boolean firstVersion = in.readShort() >> 8 == 1;
            int length = firstVersion
                    ? Short.toUnsignedInt(Short.reverseBytes(in.readShort()))
                    : Integer.reverseBytes(in.readInt());
            if (length < 0 || length > MAX_HEADER) {
                throw new IOException(file + " has a damaged header");
            }
            byte[] header = new byte[length];
            in.readFully(header);
            return elements(new String(header, ISO_8859_1).replace('"', '\''), in);
        } catch (EOFException e) {
            throw new IOException(file + " is truncated", e);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " can't be read: " + e.getMessage(), e);
        }
    }

    private static Tensor elements(String header, DataInputStream in) throws IOException {
        Matcher descr = DESCR.matcher(header);
        Matcher extents = SHAPE.matcher(header);
        if (!descr.find() || !extents.find()) {
            throw new IllegalArgumentException("it is not an array of plain numbers");
        }
        DType dtype = Arrays.stream(DType.values())
                .filter(type -> type.inNpy.equals(descr.group(1)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("its type " + descr.group(1) + " is not supported"));
        // Python 2 wrote an L after each.
        List<Long> shape = Pattern.compile("[,L\\s]+")
                .splitAsStream(extents.group(1))
                .filter(extent -> !extent.isEmpty())
                .map(Long::valueOf)
                .toList();
        Tensor tensor = new Tensor(dtype, shape);
        in.readFully(tensor.array());
        if (descr.group().contains(">")) {
            swapBytes(tensor.array(), dtype.partType().bytes());
        }
        return FORTRAN.matcher(header).find() ? fromFortranOrder(tensor) : tensor;
    }

    private static void swapBytes(byte[] data, int width) {
        for (int start = 0; start < data.length; start += width) {
            for (int low = start, high = start + width - 1; low < high; low++, high--) {
                byte kept = data[low];
                data[low] = data[high];
                data[high] = kept;
            }
        }
    }

    private static Tensor fromFortranOrder(Tensor source) {
        Tensor target = new Tensor(source.dtype(), source.shape());
        int width = source.dtype().bytes();
        int[] extents = source.shape().stream().mapToInt(Long::intValue).toArray();
        for (int from = 0; from < source.size(); from++) {
            int rest = from;
            int to = 0;
            for (int extent : extents) {
                to = to * extent + rest % extent;
                rest /= extent;
            }
            System.arraycopy(source.array(), from * width, target.array(), to * width, width);
        }
        return target;
    }

    static void write(Tensor tensor, Path file) throws IOException {
        if (tensor.dtype() == DType.BFLOAT16) {
            throw new IllegalArgumentException(".npy has no bfloat16; convert it with astype");
        }
        String header = "{'descr': '<%s', 'fortran_order': False, 'shape': (%s)}"
                .formatted(
                        tensor.dtype().inNpy,
                        tensor.shape().stream().map(extent -> extent + ",").collect(Collectors.joining()));
        byte[] opening = (MAGIC + "\1\0").getBytes(ISO_8859_1);
        header += " ".repeat(Math.floorMod(-(opening.length + Short.BYTES + header.length() + 1), ALIGNMENT)) + "\n";
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(opening);
            out.write(new byte[] {(byte) header.length(), (byte) (header.length() >> 8)});
            out.write(header.getBytes(ISO_8859_1));
            out.write(tensor.array());
        }
    }
}

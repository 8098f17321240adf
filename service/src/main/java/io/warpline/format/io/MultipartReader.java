package io.warpline.format.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits a multipart body into parts, each read as a stream. The parsers of Tomcat, FileUpload and mime4j are several
 * times slower, and Jetty 12.1's corrupts content that opens with a dash at a read's end.
 */
public final class MultipartReader {
    private static final int MAX_BOUNDARY = 200;
    private static final int MAX_PART_HEADERS = 8192;
    private static final int MAX_PARTS = 4096;
    private static final Pattern PARAMETER =
            Pattern.compile(";\\s*+([^=;\\s]++)\\s*+=\\s*+(?:\"([^\"]*+)\"|([^;\\s]*+))");

    private final BinaryInput in;
    private final byte[] delimiter;
    /** How far the search moves on, by the last byte under the delimiter (Horspool). */
    private final int[] shifts = new int[256];

    private final byte[] block;
    private int next;
    private int end;
    /** The bytes from {@code next} up to here are known to be content. */
    private int contentEnd;

    private int parts;
    private int headerBytes;

    public MultipartReader(BinaryInput in, String contentType) {
        String boundary = parameter(contentType, "boundary");
        if (boundary == null || boundary.isEmpty() || boundary.length() > MAX_BOUNDARY) {
            throw malformed("has no valid boundary in its Content-Type");
        }
        this.in = in;
        this.delimiter = ("\r\n--" + boundary).getBytes(ISO_8859_1);
        Arrays.fill(shifts, delimiter.length);
        for (int i = 0; i < delimiter.length - 1; i++) {
            shifts[delimiter[i] & 0xFF] = delimiter.length - 1 - i;
        }
        // With a line end before it, the first boundary is found as the others are.
        this.block = new byte[Math.clamp(in.maxRemaining(), 2 * MAX_PART_HEADERS, BinaryInput.BLOCK)];
        block[end++] = '\r';
        block[end++] = '\n';
    }

    /** The next part, or null after the last. What is left of the one before is skipped. */
    public @Nullable Part next() throws IOException {
        while (findContent()) {
            next = contentEnd;
        }
        next += delimiter.length;
        while (end - next < 2) {
            fill();
        }
        if (block[next] == '-' && block[next + 1] == '-') {
            in.transferTo(OutputStream.nullOutputStream());
            return null;
        }
        if (++parts > MAX_PARTS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the body has more parts than the limit of %d; put the tensors in one archive."
                            .formatted(MAX_PARTS));
        }
        headerBytes = 0;
        if (!line().isBlank()) {
            throw malformed("has its boundary inside a part");
        }
        Part part = new Part();
        for (String line = line(); !line.isEmpty(); line = line()) {
            int colon = line.indexOf(':');
            if (colon < 0) {
                throw malformed("has the header line " + Problem.quote(line) + ", with no colon");
            }
            part.headers.put(
                    line.substring(0, colon).strip(), line.substring(colon + 1).strip());
        }
        contentEnd = next;
        return part;
    }

    private String line() throws IOException {
        int length = 0;
        while (true) {
            if (next + length == end) {
                fill();
            }
            if (++headerBytes > MAX_PART_HEADERS) {
                throw malformed("has a part with more than " + MAX_PART_HEADERS + " bytes of headers");
            }
            if (block[next + length++] == '\n') {
                next += length;
                return new String(block, next - length, length, UTF_8).stripTrailing();
            }
        }
    }

    /** Whether content lies at {@code next}. If not, the delimiter does. */
    private boolean findContent() throws IOException {
        if (next < contentEnd) {
            return true;
        }
        while (end - next < delimiter.length) {
            fill();
        }
        int last = delimiter.length - 1;
        int at = next;
        while (at + last < end) {
            byte tail = block[at + last];
            if (tail == delimiter[last] && Arrays.equals(block, at, at + last, delimiter, 0, last)) {
                break;
            }
            at += shifts[tail & 0xFF];
        }
        contentEnd = at;
        return next < contentEnd;
    }

    private void fill() throws IOException {
        System.arraycopy(block, next, block, 0, end - next);
        end -= next;
        next = 0;
        contentEnd = 0;
        int count = in.read(block, end, block.length - end);
        if (count < 0) {
            throw malformed("is truncated, or lacks the boundary of its Content-Type after a CRLF");
        }
        end += count;
    }

    private static @Nullable String parameter(String header, String name) {
        Matcher matcher = PARAMETER.matcher(header);
        while (matcher.find()) {
            if (matcher.group(1).equalsIgnoreCase(name)) {
                return matcher.group(2) == null ? matcher.group(3) : matcher.group(2);
            }
        }
        return null;
    }

    private static Problem malformed(String fault) {
        return new Problem(
                Code.MALFORMED_BODY,
                "the multipart body " + fault + "; let your HTTP client write it and that header.");
    }

    /** Valid until the next part is asked for. */
    public final class Part extends BlockStream {
        private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

        public @Nullable String header(String name) {
            return headers.get(name);
        }

        public String name() {
            String name = parameter(headers.getOrDefault("Content-Disposition", ""), "name");
            if (name == null) {
                throw malformed("has a part with no name in its Content-Disposition");
            }
            return name;
        }

        /** The name of the file that the part was read from, which is null for a plain field. */
        public @Nullable String fileName() {
            return parameter(headers.getOrDefault("Content-Disposition", ""), "filename");
        }

        @Override
        protected int readBlock(byte[] buffer, int offset, int length) throws IOException {
            if (!findContent()) {
                return -1;
            }
            int count = Math.min(length, contentEnd - next);
            System.arraycopy(block, next, buffer, offset, count);
            next += count;
            return count;
        }
    }
}

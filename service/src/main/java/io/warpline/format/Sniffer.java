package io.warpline.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.binary.ForeignFiles;
import io.warpline.format.binary.Npy;
import io.warpline.format.binary.Raw;
import io.warpline.format.io.BinaryInput;
import io.warpline.format.table.csv.CsvText;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.jspecify.annotations.Nullable;

/** Detects a body's format from its first bytes, and checks it against the declared one. */
final class Sniffer {
    /** How many bytes detection needs. */
    static final int LENGTH = 16;

    private static final byte[] ZIP = {'P', 'K', 3, 4};
    private static final byte[] EMPTY_ZIP = {'P', 'K', 5, 6};

    /** The bytes of a text that are looked at to tell a table from JSON. */
    static final int TEXT_LENGTH = 1 << 12;

    /** A page's header, or in a file with no rows the footer, follows the magic number. No text begins so. */
    private static final Pattern PARQUET = Pattern.compile("PAR(?:1[\\x00-\\x08\\x15]|E[^ -~])");

    /** A file, or a stream, which opens with a continuation marker. */
    private static final Pattern ARROW = Pattern.compile("ARROW1\\x00|\\xFF{4}");

    /** Comments, and then a list or an object, perhaps in a shell's quotes. The JSON reader has the message for those. */
    private static final Pattern SPOILT_JSON =
            Pattern.compile("\\s*+(?:(?://|#)[^\\r\\n]*+\\s*+|/\\*.*?\\*/\\s*+){0,50}+'?[\\[{]", Pattern.DOTALL);

    /** This may begin a list of JSON or a table's heading, so more of the text must decide. */
    private static final Pattern BRACKETED_WORD =
            Pattern.compile("(?:\\xEF\\xBB\\xBF)?\\[(?!true|false|null|NaN|Inf)[A-Za-z%]");

    /** An instrument's section, such as {@code [Data]}, or a unit that heads a column, with more text after it. */
    private static final Pattern BRACKETED_HEADING = Pattern.compile("\\[[A-Za-z%][^\\[\\],\"\\r\\n]*+]\\s*+\\S");

    /** One string, or one number or word. */
    private static final Pattern ONE_VALUE = Pattern.compile("\\s*+(?:\"(?:[^\"\\\\]++|\\\\.)*+\"?|[^\\s,;|]*+)\\s*+");

    private Sniffer() {}

    /** Whether a text that does not open as JSON does is a table. If not, it is one value, or JSON with a fault. */
    static boolean isTable(byte[] start) {
        String text = new CsvText(MemorySegment.ofArray(start), UTF_8).start();
        return BRACKETED_HEADING.matcher(text).lookingAt()
                || !(SPOILT_JSON.matcher(text).lookingAt()
                        || ONE_VALUE.matcher(text).matches());
    }

    /** The format to read: the one that was declared, else the one that the bytes show, else null for plain text. */
    static @Nullable Format choose(@Nullable Format declared, byte[] start) {
        if (declared == Format.RAW) {
            return declared;
        }
        Format shown = shown(start);
        if (declared != null && shown != null && shown != declared && shown != Format.JSON) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "the Content-Type is %s but the data is %s; send it as %s."
                            .formatted(declared.mediaType(), shown, shown.mediaType()));
        }
        if (shown == null) {
            ForeignFiles.refuseIfRecognised(start);
        }
        if (GzipCompressorInputStream.matches(start, start.length) && shown == null) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "the data is gzipped; unpack it, or send it as the whole body with Content-Encoding: gzip.");
        }
        if (declared == null && shown == null && !isText(start)) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "the data is not JSON, .npy, .npz, safetensors, CSV, Parquet or Arrow; for raw elements, add the headers %s and %s."
                            .formatted(Raw.DTYPE_HEADER, Raw.SHAPE_HEADER));
        }
        return declared == null ? shown : declared;
    }

    private static @Nullable Format shown(byte[] start) {
        ByteBuffer bytes = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
        if (BinaryInput.startsWith(start, Npy.MAGIC)) {
            return Format.NPY;
        }
        if (BinaryInput.startsWith(start, ZIP) || BinaryInput.startsWith(start, EMPTY_ZIP)) {
            return Format.NPZ;
        }
        // Before JSON, since the header's length can open with the byte of a brace.
        if (start.length > Long.BYTES && start[Long.BYTES] == '{' && bytes.getInt(4) == 0) {
            return Format.SAFETENSORS;
        }
        String text = new String(start, ISO_8859_1);
        if (PARQUET.matcher(text).lookingAt()) {
            return Format.PARQUET;
        }
        if (ARROW.matcher(text).lookingAt()) {
            return Format.ARROW;
        }
        if (BRACKETED_WORD.matcher(text).lookingAt()) {
            return null;
        }
        for (byte next : start) {
            if (next == '{' || next == '[') {
                return Format.JSON;
            }
            if (!isPadding(next)) {
                break;
            }
        }
        return null;
    }

    /** White space, or a byte of any byte-order mark or wide character, which the JSON parser deals with. */
    private static boolean isPadding(byte value) {
        return " \t\r\n\0\u00EF\u00BB\u00BF\u00FE\u00FF".indexOf(value & 0xFF) >= 0;
    }

    private static boolean isText(byte[] start) {
        if (BinaryInput.startsWith(start, ByteOrderMark.UTF_16LE.getBytes())
                || BinaryInput.startsWith(start, ByteOrderMark.UTF_16BE.getBytes())) {
            return true;
        }
        for (byte next : start) {
            if (next >= 0 && next < ' ' && !Character.isWhitespace(next)) {
                return false;
            }
        }
        return true;
    }
}

package io.warpline.format.table.csv;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.io.SegmentStream;
import io.warpline.format.io.TextStreams;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes of a text table.
 *
 * @param charset what they are in, unless they begin with a byte-order mark
 */
public record CsvText(MemorySegment bytes, Charset charset) {
    private static final int SAMPLE_CHARACTERS = 1 << 15;
    private static final int SAMPLE_LINES = 16;
    private static final int MAX_SAMPLE_CHARACTERS = 1 << 21;

    Reader open() {
        try {
            return TextStreams.reader(new SegmentStream(bytes), charset);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /**
     * Cuts the text after line feeds into parts of at least so many bytes. Only UTF-8 is cut, since there that byte is never
     * part of another character. No later part begins with what could be a byte-order mark.
     */
    List<CsvText> parts(long partBytes) {
        List<CsvText> parts = new ArrayList<>();
        long start = 0;
        for (long at = partBytes; at < bytes.byteSize() && isUtf8(); at++) {
            if (bytes.get(JAVA_BYTE, at - 1) == '\n' && bytes.get(JAVA_BYTE, at) > 0) {
                parts.add(new CsvText(bytes.asSlice(start, at - start), charset));
                start = at;
                at += partBytes;
            }
        }
        parts.add(new CsvText(bytes.asSlice(start), charset));
        return parts;
    }

    /** The byte-order marks of UTF-16 and UTF-32 begin with the bytes 0xFE, 0xFF or 0. */
    private boolean isUtf8() {
        int first = bytes.get(JAVA_BYTE, 0) & 0xFF;
        return first != 0 && first < 0xFE && charset.equals(UTF_8);
    }

    /** The first whole lines: enough of them to show the table's layout, or all. */
    public String start() {
        StringBuilder start = new StringBuilder();
        char[] block = new char[(int) Math.min(SAMPLE_CHARACTERS, bytes.byteSize() + 1)];
        int lines = 0;
        int lastLineEnd = 0;
        try (Reader text = open()) {
            while (start.length() < MAX_SAMPLE_CHARACTERS
                    && (start.length() < SAMPLE_CHARACTERS || lines < SAMPLE_LINES)) {
                int count = text.read(block);
                if (count < 0) {
                    return start.toString();
                }
                for (int i = 0; i < count; i++) {
                    if (block[i] == '\n' || block[i] == '\r') {
                        lines += start.length() + i > lastLineEnd ? 1 : 0;
                        lastLineEnd = start.length() + i + 1;
                    }
                }
                start.append(block, 0, count);
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return start.substring(0, lastLineEnd == 0 ? start.length() : lastLineEnd);
    }
}

package io.warpline.format.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Decodes files of text. */
public final class TextStreams {
    private TextStreams() {}

    /** Decodes as the bytes' byte-order mark says, or with {@code charset} if they have none. */
    public static Reader reader(InputStream bytes, Charset charset) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        return new InputStreamReader(in, in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : charset);
    }
}

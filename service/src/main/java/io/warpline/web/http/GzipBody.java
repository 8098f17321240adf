package io.warpline.web.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** A gzipped body. The JDK's reader calls itself again for each empty member, so a run of them would fill the stack. */
final class GzipBody extends GZIPInputStream {
    private static final int BUFFER = 1 << 16;
    private static final int MOST_EMPTY_MEMBERS = 64;

    private int depth;

    GzipBody(InputStream body) throws IOException {
        super(body, BUFFER);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (depth > MOST_EMPTY_MEMBERS) {
            throw new ZipException("too many empty members");
        }
        depth++;
        try {
            return super.read(buffer, offset, length);
        } finally {
            depth--;
        }
    }
}

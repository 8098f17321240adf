package io.warpline.format.io;

import java.io.IOException;
import java.io.InputStream;

/** An input stream whose subclass implements only the bulk read. Closing it leaves its source open. */
public abstract class BlockStream extends InputStream {
    /** Reads at least one byte and at most {@code length}, which is positive, or gives -1 at the end. */
    protected abstract int readBlock(byte[] buffer, int offset, int length) throws IOException;

    @Override
    public final int read(byte[] buffer, int offset, int length) throws IOException {
        return length == 0 ? 0 : readBlock(buffer, offset, length);
    }

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return readBlock(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }
}

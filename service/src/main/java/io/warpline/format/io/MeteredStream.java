package io.warpline.format.io;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** An input stream that reports the size of each read to a callback, which may throw to enforce a limit. */
public final class MeteredStream extends BlockStream {
    private final InputStream in;
    private final LongConsumer meter;

    public MeteredStream(InputStream in, LongConsumer meter) {
        this.in = in;
        this.meter = meter;
    }

    @Override
    protected int readBlock(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        if (count > 0) {
            meter.accept(count);
        }
        return count;
    }
}

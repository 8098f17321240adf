package io.warpline.format.io;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** Tells a meter how many bytes each read gave. The meter ends a stream that runs too long, by throwing. */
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

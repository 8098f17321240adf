package io.warpline.format.io;

import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.function.LongConsumer;

/** A read-only channel over a {@link Spool}, for a library that seeks. Closing it leaves the spool as it is. */
public final class SpoolChannel implements SeekableByteChannel {
    private final Spool spool;
    private final LongConsumer meter;
    private long position;

    /** @param meter is told how many bytes each read gave, and may throw to end the reading */
    public SpoolChannel(Spool spool, LongConsumer meter) {
        this.spool = spool;
        this.meter = meter;
    }

    @Override
    public int read(ByteBuffer into) {
        if (position < 0 || position >= size()) {
            return -1;
        }
        int count = spool.read(position, into);
        position += count;
        meter.accept(count);
        return count;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SpoolChannel position(long newPosition) {
        position = newPosition;
        return this;
    }

    @Override
    public long size() {
        return spool.size();
    }

    @Override
    public int write(ByteBuffer from) {
        throw new NonWritableChannelException();
    }

    @Override
    public SpoolChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}

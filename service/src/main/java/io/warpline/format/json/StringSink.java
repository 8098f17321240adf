package io.warpline.format.json;

import io.warpline.format.io.Spool;
import io.warpline.format.value.LongString;
import io.warpline.format.value.StringValue;
import io.warpline.format.value.Value;
import io.warpline.tensor.HostAllocator;
import java.io.Writer;

/** Receives JSON strings from the parser, one after another, and keeps the long ones off the heap. */
public final class StringSink extends Writer {
    private final Spool spool;
    private final Spool tails;
    private final StringBuilder head = new StringBuilder();
    private long start = -1;
    private long characters;
    private int tailCharacters;

    StringSink(HostAllocator allocator) {
        this.spool = new Spool(allocator);
        this.tails = new Spool(allocator);
    }

    @Override
    public void write(char[] text, int offset, int length) {
        if (start < 0 && head.length() + length <= StringValue.MAX_LENGTH) {
            head.append(text, offset, length);
            return;
        }
        if (start < 0) {
            start = spool.size();
            head.chars().forEach(this::spill);
        }
        for (int i = offset; i < offset + length; i++) {
            spill(text[i]);
        }
    }

    private void spill(int character) {
        boolean altered = character <= ' ' || character > 0x7F;
        if (++characters <= LongString.MAX_VERBATIM && (altered || tailCharacters > 0)) {
            tails.write(character >> 8);
            tails.write(character);
            tailCharacters++;
        }
        if (character > ' ') {
            spool.write(Math.min(character, 0x7F));
        }
    }

    /** The string that was written since the last call. */
    Value take() {
        Value taken = start < 0
                ? new StringValue(head.toString())
                : new LongString(
                        spool,
                        start,
                        spool.size() - start,
                        characters,
                        new LongString.Tail(tails, tails.size() - 2L * tailCharacters, tailCharacters));
        characters = 0;
        tailCharacters = 0;
        head.setLength(0);
        start = -1;
        return taken;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}

package io.warpline.format.json;

import io.warpline.format.io.Spool;
import io.warpline.format.value.LongString;
import io.warpline.format.value.StringValue;
import io.warpline.format.value.Value;
import java.io.Writer;

/** Receives JSON strings from the parser, one after another, and keeps the long ones off the heap. */
public final class StringSink extends Writer {
    private final Spool spool;
    private final StringBuilder head = new StringBuilder();
    private long start = -1;

    StringSink(Spool spool) {
        this.spool = spool;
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
        if (character > ' ') {
            spool.write(Math.min(character, 0x7F));
        }
    }

    /** The string that was written since the last call. */
    Value take() {
        Value taken = start < 0 ? new StringValue(head.toString()) : new LongString(spool, start, spool.size() - start);
        head.setLength(0);
        start = -1;
        return taken;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}

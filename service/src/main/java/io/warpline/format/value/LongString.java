package io.warpline.format.value;

import io.warpline.format.io.Spool;

/** A JSON string so long that it can only be base64. It lies in a spool as ASCII, without its white space. */
public record LongString(Spool spool, long start, long length) implements Value {
    @Override
    public String description() {
        return "a string of more than " + StringValue.MAX_LENGTH + " characters";
    }

    @Override
    public String text() {
        throw isNot("a shorter one");
    }
}

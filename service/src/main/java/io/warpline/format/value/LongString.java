package io.warpline.format.value;

import io.warpline.format.io.Spool;

/** A JSON string that only base64 has a use for. It lies in a spool, a byte a character, less its white space. */
public record LongString(Spool spool, long start, long length) implements AbstractValue {
    @Override
    public String description() {
        return "a string of more than " + StringValue.MAX_LENGTH + " characters";
    }

    @Override
    public String text() {
        throw isNot("a shorter one");
    }
}

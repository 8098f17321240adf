package io.warpline.format.value;

import io.warpline.format.io.Spool;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/**
 * A JSON string that is too long for the heap. Most are base64, so it lies in a spool as ASCII, without its white space. Prose
 * needs what that drops, so the string's tail is kept as it came too, from the first character that was dropped or changed.
 *
 * @param characters its length as it came
 */
public record LongString(Spool spool, long start, long length, long characters, Tail tail) implements Value {
    /** The longest string that can be had as it came. */
    public static final int MAX_VERBATIM = 1 << 17;

    /** A string's last characters, which lie in a spool as two bytes each, the high one first. */
    public record Tail(Spool spool, long start, int characters) {}

    /** A string that is all ASCII, with no white space. */
    LongString(Spool spool) {
        this(spool, 0, spool.size(), spool.size(), new Tail(spool, 0, 0));
    }

    /** The string as it came, unless it is longer than {@link #MAX_VERBATIM}. */
    public Optional<String> verbatim() {
        if (characters > MAX_VERBATIM) {
            return Optional.empty();
        }
        String head = new String(spool.read(start, (int) characters - tail.characters), StandardCharsets.US_ASCII);
        return Optional.of(head
                + ByteBuffer.wrap(tail.spool.read(tail.start, 2 * tail.characters))
                        .asCharBuffer());
    }

    @Override
    public String description() {
        return "a string of more than " + StringValue.MAX_LENGTH + " characters";
    }

    @Override
    public String text() {
        throw isNot("a shorter one");
    }
}

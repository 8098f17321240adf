package io.warpline.format.value;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Spool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The parsed arrays of one request's JSON, as a flat sequence of tokens in a {@link Spool}, like simdjson's tape. An
 * array of any length thus takes no heap, and at most 2.25 times the bytes of its text. The strings and objects in an
 * array are kept out of line, and the tape holds their index.
 */
public final class Tape {
    enum Token {
        OPEN,
        CLOSE,
        NUMBER,
        NULL,
        /** A string or an object. */
        OTHER
    }

    // A tag that is not negative is a numeral's flags, and its bits follow.
    private static final byte OPEN = -1;
    private static final byte CLOSE = -2;
    private static final byte NULL = -3;
    private static final byte OTHER = -4;
    private static final byte SMALL = -5;
    private static final byte R_INF = -6;
    private static final byte R_NA = -7;
    /** Goes before a number that came as a string, and is followed by that string's place in {@link #QUOTED_WORDS}. */
    private static final byte QUOTED = -8;

    private static final List<String> QUOTED_WORDS = List.of("NaN", "Infinity", "-Infinity", "-Inf");

    /** A string or an object, and the tape position after it. An object's own arrays lie before that position. */
    private record OutOfLine(Value value, long end) {}

    private static final OutOfLine UNFINISHED = new OutOfLine(NullValue.INSTANCE, 0);

    private final BodyBudget budget;
    private final Spool spool;
    private final List<OutOfLine> outOfLine = new ArrayList<>();
    private @Nullable ResidentLists residentLists;

    public Tape(BodyBudget budget) {
        this.budget = budget;
        this.spool = new Spool(budget.allocator());
    }

    BodyBudget budget() {
        return budget;
    }

    /** Marks this as the tape of a saved document, whose lists devices may keep. */
    public void setResidentLists(ResidentLists lists) {
        residentLists = lists;
    }

    Optional<ResidentLists> residentLists() {
        return Optional.ofNullable(residentLists);
    }

    public long size() {
        return spool.size();
    }

    public void open() {
        spool.write(OPEN);
    }

    public void close() {
        spool.write(CLOSE);
    }

    public void addNull() {
        spool.write(NULL);
    }

    public void add(Numeral numeral) {
        if (numeral.flags() == Numeral.PLAIN && numeral.bits() == (byte) numeral.bits()) {
            spool.write(SMALL);
            spool.write((int) numeral.bits());
        } else {
            spool.write(numeral.flags());
            spool.writeLong(numeral.bits());
        }
    }

    /** Adds a number that JSON can write only as a string. In a list of texts it is that string. */
    public void addQuoted(String word, Numeral numeral) {
        spool.write(QUOTED);
        spool.write(QUOTED_WORDS.indexOf(word));
        add(numeral);
    }

    public void add(JsonliteNumber word) {
        spool.write(word == JsonliteNumber.INF ? R_INF : R_NA);
    }

    /** Writes a placeholder for a string or an object that is about to be read, and returns its index. */
    public int beginOther() {
        spool.write(OTHER);
        spool.writeLong(outOfLine.size());
        outOfLine.add(UNFINISHED);
        return outOfLine.size() - 1;
    }

    public void endOther(int number, Value value) {
        outOfLine.set(number, new OutOfLine(value, size()));
    }

    /** Appends a tape that holds only numbers. */
    void addNumbers(Tape other) {
        spool.writeAll(other.spool);
    }

    void release() {
        spool.release();
    }

    Cursor readFrom(long position) {
        return new Cursor(spool.readFrom(position));
    }

    public final class Cursor {
        private final Spool.Reader reader;
        private int flags;
        private long bits;
        private @Nullable JsonliteNumber word;
        private @Nullable String quoted;

        private Cursor(Spool.Reader reader) {
            this.reader = reader;
        }

        long position() {
            return reader.position();
        }

        Token next() {
            byte tag = reader.read();
            quoted = null;
            if (tag == QUOTED) {
                quoted = QUOTED_WORDS.get(reader.read());
                tag = reader.read();
            }
            word = tag == R_INF ? JsonliteNumber.INF : tag == R_NA ? JsonliteNumber.NA : null;
            if (word != null) {
                return Token.NUMBER;
            }
            if (tag >= 0 || tag == SMALL) {
                flags = tag == SMALL ? Numeral.PLAIN : tag;
                bits = tag == SMALL ? reader.read() : reader.readLong();
                return Token.NUMBER;
            }
            return switch (tag) {
                case OPEN -> Token.OPEN;
                case CLOSE -> Token.CLOSE;
                case NULL -> Token.NULL;
                default -> {
                    bits = reader.readLong();
                    reader.seek(outOfLine.get((int) bits).end());
                    yield Token.OTHER;
                }
            };
        }

        /** Skips brackets up to the next number, which must exist. A null that was allowed there reads as NaN. */
        public Numeral nextNumeral() {
            Token token;
            do {
                token = next();
            } while (token != Token.NUMBER && token != Token.NULL);
            return token == Token.NULL ? Numeral.nonFinite(Double.NaN) : numeral();
        }

        /** Skips the rest of the list that was just opened. */
        void skipList() {
            for (int depth = 1; depth > 0; ) {
                Token token = next();
                depth += token == Token.OPEN ? 1 : token == Token.CLOSE ? -1 : 0;
            }
        }

        /** What the last {@link Token#NUMBER} stands for. */
        Numeral numeral() {
            return word == null ? new Numeral(flags, bits) : word.asNumeral();
        }

        /** The last {@link Token#NUMBER} as an item of a list that is no tensor, where an {@link JsonliteNumber} is a string. */
        Value item() {
            return word == null ? new NumberValue(numeral()) : word.asString();
        }

        /** As {@link #item}, but whatever came as a string is one. */
        Value itemAsWritten() {
            return quoted == null ? item() : new StringValue(quoted);
        }

        /** What the last {@link Token#OTHER} stands for. */
        Value other() {
            return outOfLine.get((int) bits).value();
        }
    }
}
